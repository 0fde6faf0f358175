// Sorting is most of the cost of a column whose numbers do not repeat. So they are first dealt into
// piles that fit the cache. In a pile, a number's place between the least and the greatest makes a
// short key, of which a vector sort takes twice as many at a time as of doubles.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "base/sort.hpp"
#include "leanset/table.hpp"

namespace leanset {
namespace {

/// Smaller piles are sorted together, since each sort has a cost of its own.
constexpr std::size_t fewest_in_a_sort = 2048;

std::pair<double, double> find_extremes(std::span<const double> numbers) {
  // From both ends, so that each comparison need not wait for the last.
  std::array least = {numbers.front(), numbers.back()};
  std::array greatest = least;
  for (std::size_t at = 0; 2 * at < numbers.size(); ++at) {
    for (const int end : {0, 1}) {
      const double number = numbers[end == 0 ? at : numbers.size() - 1 - at];
      least[end] = std::min(least[end], number);
      greatest[end] = std::max(greatest[end], number);
    }
  }
  return {std::ranges::min(least), std::ranges::max(greatest)};
}

/// Takes piles of finite numbers in rising order, and writes each distinct number to a dictionary.
class Ranker {
 public:
  explicit Ranker(double* dictionary) : dictionary_(dictionary) {}
  std::size_t last_code() const { return last_; }

  /// `codes` gets the code of each number.
  void add(std::span<const double> pile, Code* codes) {
    const auto [least, greatest] = find_extremes(pile);
    if (least == greatest) {
      dictionary_[++last_] = least;
      std::fill_n(codes, pile.size(), last_);
    } else if (pile.size() <= 1 << 16) {
      add_by_keys<std::uint32_t>(pile, codes, least, greatest);
    } else {
      add_by_keys<std::uint64_t>(pile, codes, least, greatest);
    }
  }

 private:
  /// A key is a number's step on the way from the least to the greatest, then its place in the
  /// pile.
  template <class Key>
  void add_by_keys(std::span<const double> pile, Code* codes, double least, double greatest) {
    const auto size = static_cast<std::uint32_t>(pile.size());
    const int place_bits = std::bit_width(size - 1);
    const Key place_mask = (Key{1} << place_bits) - 1;
    const double last_step = (1 << std::min<int>(8 * sizeof(Key) - place_bits, 30)) - 1;
    const double scale = std::isfinite(greatest - least) ? 1 : 0.5;
    const double width = greatest * scale - least * scale;
    const auto storage = std::make_unique_for_overwrite<Key[]>(size);
    Key* const keys = storage.get();
    for (std::uint32_t place = 0; place < size; ++place) {
      const double step = (pile[place] * scale - least * scale) / width * last_step;
      keys[place] = static_cast<Key>(static_cast<std::int32_t>(step)) << place_bits | place;
    }
    sort_keys(std::span(keys, size));

    for (std::size_t first = 0, end = 0; first < size; first = end) {
      const double number = pile[keys[first] & place_mask];
      dictionary_[++last_] = number;
      codes[keys[first] & place_mask] = last_;
      bool all_equal = true;
      for (end = first + 1; end < size && (keys[end] ^ keys[first]) <= place_mask; ++end) {
        codes[keys[end] & place_mask] = last_;
        all_equal &= pile[keys[end] & place_mask] == number;
      }
      if (!all_equal) redo_step<Key>(pile, codes, {keys + first, keys + end}, place_mask);
    }
  }

  /// The numbers on one step are a smaller pile, since the least and the greatest are never on one.
  template <class Key>
  [[gnu::noinline]] void redo_step(std::span<const double> pile, Code* codes,
                                   std::span<const Key> keys, Key place_mask) {
    --last_;
    std::vector<double> numbers(keys.size());
    std::ranges::transform(keys, numbers.begin(), [&](Key key) { return pile[key & place_mask]; });
    std::vector<Code> own_codes(keys.size());
    add(numbers, own_codes.data());
    for (std::size_t at = 0; at < keys.size(); ++at) codes[keys[at] & place_mask] = own_codes[at];
  }

  double* dictionary_;
  std::size_t last_ = missing_code;
};

/// Near the median, but small enough for any difference from it to be finite.
double find_middle(std::span<const double> cells) {
  std::vector<double> sample = {0};
  for (std::size_t row = 0; row < cells.size(); row += cells.size() / 32 + 1) {
    if (std::abs(cells[row]) < 1e30) sample.push_back(cells[row]);
  }
  std::ranges::nth_element(sample, sample.begin() + sample.size() / 2);
  return sample[sample.size() / 2];
}

/// The leading bits of the distance from the middle as a float, made to rise with it. So piles are
/// narrow near the middle and wide in the tails. The last is for the missing cells.
std::vector<std::uint32_t> choose_piles(std::span<const double> cells, int bits) {
  const double middle = find_middle(cells);
  std::vector<std::uint32_t> piles(cells.size());
  std::ranges::transform(cells, piles.begin(), [=](double cell) {
    const auto distance = std::bit_cast<std::int32_t>(static_cast<float>(cell - middle) + 0.0F);
    const std::uint32_t rising = distance ^ (distance >> 31 | INT32_MIN);
    const bool is_finite = static_cast<float>(cell * 0) == 0;
    return (rising | (is_finite ? 0 : ~0U)) >> (32 - bits);
  });
  return piles;
}

}  // namespace

Column numeric_column(std::string name, std::span<const double> cells) {
  // With ten bits or more, no number shares the last pile, not even one too large for a float.
  const int bits = std::clamp<int>(std::bit_width(cells.size()) - 5, 10, 16);
  std::vector<std::uint32_t> places = choose_piles(cells, bits);
  std::vector<std::uint32_t> next(1 << bits);
  for (const std::uint32_t pile : places) ++next[pile];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  const std::size_t finite = next.back();
  const auto piled = std::make_unique_for_overwrite<double[]>(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    constexpr std::size_t rows_ahead = 24;
    if (row + rows_ahead < cells.size())
      __builtin_prefetch(&piled[next[places[row + rows_ahead]]], 1);
    places[row] = next[places[row]]++;
    piled[places[row]] = cells[row] + 0.0;  // -0 + 0 is 0
  }

  std::vector<double> numbers(1 + finite);
  numbers[missing_code] = NAN;
  const auto codes = std::make_unique_for_overwrite<Code[]>(cells.size());
  std::fill(codes.get() + finite, codes.get() + cells.size(), missing_code);
  Ranker ranker(numbers.data());
  auto pile_end = next.begin();
  for (std::size_t start = 0; start < finite; start = *pile_end) {
    pile_end = std::lower_bound(pile_end, next.end(), std::min(start + fewest_in_a_sort, finite));
    ranker.add({&piled[start], *pile_end - start}, &codes[start]);
  }
  numbers.resize(ranker.last_code() + 1);
  if (numbers.size() < numbers.capacity() / 8 * 7) numbers.shrink_to_fit();
  for (std::uint32_t& place : places) place = codes[place];
  Codes narrow = narrowest(std::move(places), numbers.size());
  return {.name = std::move(name), .numbers = std::move(numbers), .codes = std::move(narrow)};
}

}  // namespace leanset
