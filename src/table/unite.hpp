#pragma once

#include <vector>

#include "leanset/table.hpp"

namespace leanset {

struct UnitedDictionary {
  Array<double> numbers;
  /// For each of the dictionaries, the code in `numbers` of each of its entries.
  std::vector<std::vector<Code>> new_codes;
};

/// The union of one or more numeric dictionaries.
UnitedDictionary unite(std::span<const Array<double>> dictionaries);

}  // namespace leanset
