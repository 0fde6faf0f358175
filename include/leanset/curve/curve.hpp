#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "leanset/base/grid.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

/// What the trials of a learning curve measured. Every score follows from it.
struct Curve {
  std::string classifier;
  std::vector<std::string> classes;
  /// The rows of each class that the samples were drawn from: what the user has.
  std::vector<Weight> available;
  /// If not empty, the sizes count this class's rows alone, and the other classes are held fixed.
  std::string grown_class;
  std::vector<std::int64_t> sizes;
  Grid<Weight> training_counts;  ///< [size, repeat, class], as drawn, before any rebalancing
  Grid<Weight> confusion;        ///< [size, repeat, actual, predicted]
  Grid<Weight> novel_confusion;  ///< of the test rows that have no identical training row
};

}  // namespace leanset
