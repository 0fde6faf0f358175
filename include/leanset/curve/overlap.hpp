#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "leanset/base/grid.hpp"
#include "leanset/curve/curve.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

/// A small sample of the two classes that are confused most, for a scatter matrix.
struct Overlap {
  std::vector<std::string> classes;
  /// The numeric features that tell the two apart best, the best first.
  std::vector<std::string> features;
  Grid<double> values;      ///< [row, feature]
  std::vector<int> labels;  ///< [row]: 0 or 1
};

/// `table` is the one that the curve's samples were drawn from. The result has no classes if none
/// are confused, or if fewer than two numeric features vary in them.
Overlap sample_overlap(const Table& table, const Curve& curve, std::uint64_t seed);

}  // namespace leanset
