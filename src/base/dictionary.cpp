#include "base/dictionary.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>

#include "base/sort.hpp"

namespace leanset {
namespace {

/// Integers in the order of the numbers: the sign bit is flipped, and a negative number's other
/// bits too.
std::uint64_t ordered_bits(double number) {
  const auto bits = std::bit_cast<std::int64_t>(number);
  return bits ^ (bits >> 63 | INT64_MIN);
}

/// Frees the unused room only if that is worth a copy.
void shorten(std::vector<double>& numbers, std::size_t size) {
  numbers.resize(size);
  if (size < numbers.capacity() / 8 * 7) numbers.shrink_to_fit();
}

/// The next place to read in each dictionary, and to write in their union.
struct MergePlace {
  std::size_t left;
  std::size_t right;
  std::size_t merged;
};

}  // namespace

// A vector sort takes keys of a number's leading bits and then its row. Only numbers with the same
// leading bits can then be out of order, and such a run is sorted again when that shows.
std::vector<double> make_dictionary(std::span<const double> cells,
                                    std::span<std::uint32_t> places) {
  const std::uint64_t row_mask = std::bit_ceil(cells.size()) - 1;
  const auto store = std::make_unique_for_overwrite<std::uint64_t[]>(cells.size());
  std::size_t finite = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    // Adding zero turns -0 into 0.
    store[finite] = (ordered_bits(cells[row] + 0.0) & ~row_mask) | row;
    finite += std::isfinite(cells[row]) ? 1 : 0;
  }
  const std::span keys(store.get(), finite);
  sort_keys(keys);

  const auto value_of = [=](std::uint64_t key) { return cells[key & row_mask] + 0.0; };
  std::vector<double> numbers(finite + 1);
  std::uint32_t place = 0;
  double last = -HUGE_VAL;
  for (auto key = keys.begin(); key != keys.end();) {
    constexpr std::ptrdiff_t keys_ahead = 32;
    if (keys.end() - key > keys_ahead) {
      __builtin_prefetch(&cells[key[keys_ahead] & row_mask]);
      __builtin_prefetch(&places[key[keys_ahead] & row_mask]);
    }
    const double value = value_of(*key);
    if (value < last) [[unlikely]] {
      const auto is_in_run = [&](std::uint64_t other) { return (other ^ *key) <= row_mask; };
      const auto end = std::find_if_not(key, keys.end(), is_in_run);
      key = std::find_if_not(std::reverse_iterator(key), keys.rend(), is_in_run).base();
      place = places[*key & row_mask] - 1;
      last = -HUGE_VAL;
      std::ranges::sort(key, end, {}, value_of);
      continue;
    }
    place += value > last ? 1 : 0;
    numbers[place] = last = value;
    places[*key++ & row_mask] = place;
  }
  numbers.front() = NAN;
  shorten(numbers, place + 1);
  return numbers;
}

// Each step of a merge waits for the comparison before it. So the values are cut into parts, whose
// steps are interleaved. A part is written where it would start if no value were in both
// dictionaries, and is moved down afterwards.
std::vector<double> merge_dictionaries(std::span<const double> left, std::span<const double> right,
                                       std::span<std::uint32_t> left_places,
                                       std::span<std::uint32_t> right_places) {
  constexpr std::size_t parts = 4;
  std::array<MergePlace, parts + 1> starts{{{1, 1, 1}}};
  for (std::size_t part = 1; part <= parts; ++part) {
    const std::size_t in_left = 1 + (left.size() - 1) * part / parts;
    const double first = in_left < left.size() ? left[in_left] : HUGE_VAL;
    const std::size_t in_right =
        std::lower_bound(right.begin() + 1, right.end(), first) - right.begin();
    starts[part] = {in_left, in_right, in_left + in_right - 1};
  }

  std::vector<double> numbers(starts.back().merged);
  const auto step = [&](MergePlace& at) {
    const double a = left[at.left];
    const double b = right[at.right];
    numbers[at.merged] = std::min(a, b);
    // The side that does not move on is written again later, which saves an unpredictable branch.
    left_places[at.left] = right_places[at.right] = at.merged++;
    at.left += a <= b;
    at.right += b <= a;
  };
  auto next = starts;
  const auto safe_steps = [&](std::size_t part) {
    return std::min(starts[part + 1].left - next[part].left,
                    starts[part + 1].right - next[part].right);
  };
  while (std::size_t steps =
             std::min({safe_steps(0), safe_steps(1), safe_steps(2), safe_steps(3)})) {
    // Copies, so that they stay in registers.
    auto [first, second, third, fourth, end] = next;
    for (; steps > 0; --steps) {
      step(first);
      step(second);
      step(third);
      step(fourth);
    }
    next = {first, second, third, fourth, end};
  }

  std::size_t size = 1;
  for (std::size_t part = 0; part < parts; ++part) {
    const MergePlace start = starts[part];
    const MergePlace end = starts[part + 1];
    MergePlace at = next[part];
    while (at.left < end.left && at.right < end.right) step(at);
    for (; at.left < end.left; left_places[at.left++] = at.merged++) {
      numbers[at.merged] = left[at.left];
    }
    for (; at.right < end.right; right_places[at.right++] = at.merged++) {
      numbers[at.merged] = right[at.right];
    }
    if (const std::uint32_t gap = start.merged - size; gap > 0) {
      std::copy(numbers.data() + start.merged, numbers.data() + at.merged, numbers.data() + size);
      for (std::size_t i = start.left; i < end.left; ++i) left_places[i] -= gap;
      for (std::size_t i = start.right; i < end.right; ++i) right_places[i] -= gap;
    }
    size += at.merged - start.merged;
  }
  numbers.front() = NAN;
  shorten(numbers, size);
  return numbers;
}

}  // namespace leanset
