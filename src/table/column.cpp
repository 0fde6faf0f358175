#include "leanset/table.hpp"

#include <algorithm>

#include "base/dictionary.hpp"

namespace leanset {

Column numeric_column(std::string name, std::span<const double> cells) {
  std::vector<Code> codes(cells.size(), missing_code);
  std::vector<double> numbers = make_dictionary(cells, codes);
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
