#include "table/unite.hpp"

#include <numeric>
#include <utility>

#include "base/assert.hpp"
#include "base/dictionary.hpp"

namespace leanset {
namespace {

UnitedDictionary unite_two(std::span<const double> left, std::span<const double> right) {
  std::vector<std::vector<Code>> codes(2);
  codes[0].resize(left.size(), missing_code);
  codes[1].resize(right.size(), missing_code);
  std::vector<double> numbers = merge_dictionaries(left, right, codes[0], codes[1]);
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
