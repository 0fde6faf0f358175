#include "leanset/table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/sort.hpp"

namespace leanset {
namespace {

/// Integers in the order of the numbers: the sign bit is flipped, and a negative number's other
/// bits too.
std::uint64_t ordered_bits(double number) {
  const auto bits = std::bit_cast<std::uint64_t>(number);
  return number < 0 ? ~bits : bits | std::uint64_t{1} << 63;
}

/// The rows of the finite cells, by rising value. A vector sort takes keys of a number's leading
/// bits and then its row, and only the runs with equal leading bits are left to compare.
std::vector<std::uint64_t> rows_by_value(std::span<const double> cells) {
  const std::uint64_t row_mask = std::bit_ceil(cells.size()) - 1;
  std::vector<std::uint64_t> keys;
  keys.reserve(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (std::isfinite(cells[row])) keys.push_back((ordered_bits(cells[row]) & ~row_mask) | row);
  }
  sort_keys(keys);
  const auto value_of = [&](std::uint64_t row) { return cells[row]; };
  for (auto first = keys.begin(), end = first; first != keys.end(); first = end) {
    const std::uint64_t last_of_run = *first | row_mask;
    for (; end != keys.end() && *end <= last_of_run; ++end) *end &= row_mask;
    if (!std::ranges::is_sorted(first, end, {}, value_of))
      std::ranges::sort(first, end, {}, value_of);
  }
  return keys;
}

}  // namespace

Column numeric_column(std::string name, std::span<const double> cells) {
  std::vector<double> numbers{NAN};
  numbers.reserve(cells.size() + 1);
  std::vector<Code> codes(cells.size(), missing_code);
  for (const std::uint64_t row : rows_by_value(cells)) {
    // Adding zero turns -0 into 0.
    if (cells[row] != numbers.back()) numbers.push_back(cells[row] + 0.0);
    codes[row] = numbers.size() - 1;
  }
  numbers.shrink_to_fit();
  Codes narrow = narrowest(std::move(codes), numbers.size());
  return {.name = std::move(name), .numbers = std::move(numbers), .codes = std::move(narrow)};
}

Column nominal_column(std::string name, std::span<const std::string> cells) {
  std::vector<std::string> words(cells.begin(), cells.end());
  words.emplace_back();
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  Codes codes = Codes::make(words.size(), cells.size(), [&](std::size_t row) {
    return std::ranges::lower_bound(words, cells[row]) - words.begin();
  });
  return {.name = std::move(name), .words = std::move(words), .codes = std::move(codes)};
}

Codes narrowest(std::vector<Code> codes, std::size_t dictionary_size) {
  return with_code_type(dictionary_size, [&]<class T>(T) -> Codes {
    if constexpr (std::is_same_v<T, Code>) return Array<Code>(std::move(codes));
    return Array<T>(std::vector<T>(codes.begin(), codes.end()));
  });
}

Codes recode(const Codes& codes, std::span<const Code> new_code, std::size_t dictionary_size) {
  return codes.visit([&](auto old) {
    return Codes::make(dictionary_size, old.size(),
                       [old, new_code](std::size_t row) { return new_code[old[row]]; });
  });
}

}  // namespace leanset
