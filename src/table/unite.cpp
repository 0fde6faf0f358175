#include "table/unite.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/assert.hpp"

namespace leanset {
namespace {

UnitedDictionary unite_two(std::span<const double> left, std::span<const double> right) {
  std::vector<double> numbers(left.size() + right.size() - 1, NAN);
  std::vector<std::vector<Code>> codes(2);
  codes[0].resize(left.size(), missing_code);
  codes[1].resize(right.size(), missing_code);
  std::size_t size = 1;
  for (std::size_t in_left = 1, in_right = 1; in_left < left.size() || in_right < right.size();
       ++size) {
    const double a = in_left < left.size() ? left[in_left] : HUGE_VAL;
    const double b = in_right < right.size() ? right[in_right] : HUGE_VAL;
    numbers[size] = std::min(a, b);
    // The side that does not move on is written again later, which saves an unpredictable branch.
    if (in_left < left.size()) codes[0][in_left] = size;
    if (in_right < right.size()) codes[1][in_right] = size;
    in_left += a <= b;
    in_right += b <= a;
  }
  numbers.resize(size);
  numbers.shrink_to_fit();
  return {std::move(numbers), std::move(codes)};
}

}  // namespace

UnitedDictionary unite(std::span<const Array<double>> dictionaries) {
  LEANSET_ASSERT(!dictionaries.empty());
  if (dictionaries.size() == 1) {
    UnitedDictionary same{dictionaries.front()};
    std::vector<Code>& codes = same.new_codes.emplace_back(same.numbers.size());
    std::iota(codes.begin(), codes.end(), missing_code);
    return same;
  }
  if (dictionaries.size() == 2) return unite_two(dictionaries[0].span(), dictionaries[1].span());
  // Uniting by halves makes the cost grow as the logarithm of their number.
  UnitedDictionary halves[] = {unite(dictionaries.first(dictionaries.size() / 2)),
                               unite(dictionaries.subspan(dictionaries.size() / 2))};
  const UnitedDictionary both = unite_two(halves[0].numbers.span(), halves[1].numbers.span());
  UnitedDictionary united{both.numbers};
  for (const int half : {0, 1}) {
    for (std::vector<Code>& codes : halves[half].new_codes) {
      for (Code& code : codes) code = both.new_codes[half][code];
      united.new_codes.push_back(std::move(codes));
    }
  }
  return united;
}

}  // namespace leanset
