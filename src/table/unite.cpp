#include "table/unite.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace leanset {
namespace {

/// A merge waits at each step for the comparison before it, so several ranges of values are merged
/// side by side.
constexpr std::size_t lanes = 3;

/// Places in the two dictionaries, and in their union.
struct Place {
  std::size_t left;
  std::size_t right;
  std::size_t out;
};

class PairMerge {
 public:
  PairMerge(const Array<double>& left, const Array<double>& right)
      : left_(left), right_(right), numbers_(left.size() + right.size() - 1) {
    numbers_[missing_code] = NAN;
    left_codes.resize(left.size(), missing_code);
    right_codes.resize(right.size(), missing_code);
  }

  std::vector<double> run() {
    std::array<Place, lanes + 1> starts{};
    for (std::size_t lane = 0; lane <= lanes; ++lane) starts[lane] = start_of(lane);
    std::array<Place, lanes> places{};
    std::copy_n(starts.begin(), lanes, places.begin());
    merge_until_one_ends(places, &starts[1]);

    // Each lane wrote as if no value before it were in both dictionaries.
    std::size_t size = 1;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      std::array rest = {places[lane]};
      merge_until_one_ends(rest, &starts[lane + 1]);
      auto [left, right, out] = rest.front();
      const Place &start = starts[lane], &end = starts[lane + 1];
      for (; left < end.left; left_codes[left++] = out++) numbers_[out] = left_[left];
      for (; right < end.right; right_codes[right++] = out++) numbers_[out] = right_[right];
      if (const Code gap = start.out - size; gap > 0) {
        std::copy(numbers_.begin() + start.out, numbers_.begin() + out, numbers_.begin() + size);
        for (left = start.left; left < end.left; ++left) left_codes[left] -= gap;
        for (right = start.right; right < end.right; ++right) right_codes[right] -= gap;
      }
      size += out - start.out;
    }
    numbers_.resize(size);
    if (size < numbers_.capacity() / 8 * 7) numbers_.shrink_to_fit();
    return std::move(numbers_);
  }

  std::vector<Code> left_codes;
  std::vector<Code> right_codes;

 private:
  Place start_of(std::size_t lane) const {
    const std::size_t left = 1 + (left_.size() - 1) * lane / lanes;
    const double value = lane == 0 ? -HUGE_VAL : left == left_.size() ? HUGE_VAL : left_[left];
    const std::size_t right =
        std::lower_bound(right_.begin() + 1, right_.end(), value) - right_.begin();
    return {left, right, left + right - 1};
  }

  template <std::size_t count>
  void merge_until_one_ends(std::array<Place, count>& places, const Place* ends) {
    const double *const left = left_.data(), *const right = right_.data();
    Code *const left_out = left_codes.data(), *const right_out = right_codes.data();
    double* const numbers = numbers_.data();
    std::array<Place, count> at = places;
    while (true) {
      std::size_t steps = SIZE_MAX;
      for (std::size_t lane = 0; lane < count; ++lane) {
        steps =
            std::min({steps, ends[lane].left - at[lane].left, ends[lane].right - at[lane].right});
      }
      if (steps == 0) break;
      for (std::size_t step = 0; step < steps; ++step) {
        for (Place& place : at) {
          // No branch: the side that does not move on is written again later.
          const double a = left[place.left], b = right[place.right];
          numbers[place.out + step] = std::min(a, b);
          left_out[place.left] = right_out[place.right] = place.out + step;
          place.left += a <= b;
          place.right += b <= a;
        }
      }
      for (Place& place : at) place.out += steps;
    }
    places = at;
  }

  const Array<double>& left_;
  const Array<double>& right_;
  std::vector<double> numbers_;
};

}  // namespace

UnitedDictionary unite(std::span<const Array<double>> dictionaries) {
  if (dictionaries.size() == 1) {
    UnitedDictionary same{dictionaries.front()};
    std::vector<Code>& codes = same.new_codes.emplace_back(same.numbers.size());
    std::iota(codes.begin(), codes.end(), missing_code);
    return same;
  }
  // By halves, so that the cost grows as the logarithm of their number.
  const std::array halves = {dictionaries.first(dictionaries.size() / 2),
                             dictionaries.subspan(dictionaries.size() / 2)};
  std::array<UnitedDictionary, 2> parts;
  for (const int half : {0, 1}) {
    parts[half] =
        halves[half].size() == 1 ? UnitedDictionary{halves[half].front()} : unite(halves[half]);
  }
  PairMerge merge(parts[0].numbers, parts[1].numbers);
  UnitedDictionary united{merge.run()};
  for (const int half : {0, 1}) {
    std::vector<Code>& outer = half == 0 ? merge.left_codes : merge.right_codes;
    for (std::vector<Code>& codes : parts[half].new_codes) {
      for (Code& code : codes) code = outer[code];
      united.new_codes.push_back(std::move(codes));
    }
    if (halves[half].size() == 1) united.new_codes.push_back(std::move(outer));
  }
  return united;
}

}  // namespace leanset
