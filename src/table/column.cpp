#include "leanset/table/column.hpp"

#include <algorithm>
#include <cmath>

#include "leanset/base/sort.hpp"

namespace leanset {

Column numeric_column(std::string name, std::span<const double> cells) {
  std::vector<double> numbers{NAN};
  for (const double cell : cells) {
    if (std::isfinite(cell)) numbers.push_back(cell + 0.0);  // -0 + 0 is 0
  }
  sort_keys(std::span(numbers).subspan(1));
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  numbers.shrink_to_fit();
  Codes codes = Codes::make(numbers.size(), cells.size(), [&](std::size_t row) -> Code {
    if (!std::isfinite(cells[row])) return missing_code;
    return std::lower_bound(numbers.begin() + 1, numbers.end(), cells[row]) - numbers.begin();
  });
  return {.name = std::move(name), .numbers = std::move(numbers), .codes = std::move(codes)};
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
