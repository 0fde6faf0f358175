#include "leanset/table/column.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "leanset/base/sort.hpp"

namespace leanset {
namespace {

// Bits that rise as the number does.
std::uint64_t order_bits(double number) {
  const auto bits = std::bit_cast<std::uint64_t>(number + 0.0);  // -0 + 0 is 0
  return (bits >> 63) != 0 ? ~bits : bits | std::uint64_t{1} << 63;
}

}  // namespace

// One vector sort of keys that hold a cell's leading bits and then its row. That is several times
// faster than a binary search for each cell when most cells are distinct.
Column numeric_column(std::string name, std::span<const double> cells) {
  const std::uint64_t row_mask = std::bit_ceil(cells.size()) - 1;
  std::vector<std::uint64_t> keys;
  keys.reserve(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (std::isfinite(cells[row])) keys.push_back((order_bits(cells[row]) & ~row_mask) | row);
  }
  sort_keys(keys);
  const auto cell_of = [&](std::uint64_t key) { return cells[key & row_mask] + 0.0; };
  for (auto first = keys.begin(), end = first; first != keys.end(); first = end) {
    end = std::find_if(first + 1, keys.end(), [&](auto key) { return (key ^ *first) > row_mask; });
    if (end - first > 1 && !std::ranges::is_sorted(first, end, {}, cell_of)) {
      std::ranges::sort(first, end, {}, cell_of);
    }
  }

  std::vector<double> numbers(1 + keys.size(), NAN);
  std::ranges::transform(keys, numbers.begin() + 1, cell_of);
  std::vector<Code> codes(cells.size(), missing_code);
  Code last = 0;
  for (std::size_t place = 0; place < keys.size(); ++place) {
    const double number = numbers[place + 1];
    last += number != numbers[last] ? 1 : 0;
    numbers[last] = number;
    codes[keys[place] & row_mask] = last;
  }
  numbers.resize(last + 1);
  if (numbers.size() < numbers.capacity() / 8 * 7) numbers.shrink_to_fit();
  return {
      .name = std::move(name),
      .numbers = std::move(numbers),
      .codes = Codes::make(last + 1, cells.size(), [&](std::size_t row) { return codes[row]; })};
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

Codes recode(const Codes& codes, std::span<const Code> new_code, std::size_t dictionary_size) {
  return codes.visit([&](auto old) {
    return Codes::make(dictionary_size, old.size(),
                       [old, new_code](std::size_t row) { return new_code[old[row]]; });
  });
}

}  // namespace leanset
