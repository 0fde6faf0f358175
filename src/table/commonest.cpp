#include "table/commonest.hpp"

#include <algorithm>

namespace leanset {

Code commonest_code(const Column& column) {
  std::vector<std::uint32_t> seen(column.dictionary_size());
  column.codes.visit([&](auto codes) {
    const std::size_t interval = codes.size() / 1024 + 1;
    for (std::size_t row = 0; row < codes.size(); row += interval) ++seen[codes[row]];
  });
  return std::ranges::max_element(seen) - seen.begin();
}

}  // namespace leanset
