#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "leanset/base/grid.hpp"
#include "leanset/classify/metrics.hpp"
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
  /// The rows of a fixed test set. If 0, each trial is tested on the rows that it did not draw.
  Weight fixed_test_rows = 0;
  /// Stands for the data and the options. Curves with the same key have the same trials.
  std::string trials_key;
  std::vector<std::int64_t> sizes;
  Grid<Weight> training_counts;  ///< [size, repeat, class], as drawn, before any rebalancing
  Grid<Weight> confusion;        ///< [size, repeat, actual, predicted]
  Grid<Weight> novel_confusion;  ///< of the test rows that have no identical training row

  std::size_t repeats() const { return confusion.shape[1]; }
  /// Only a checkpoint has trials that are not.
  bool is_measured(std::size_t size, std::size_t repeat) const {
    return std::ranges::max(training_counts.slice(size, repeat)) > 0;
  }
};

/// The shares of all repeats at the largest size.
inline Grid<double> final_confusion(const Curve& curve) {
  return confusion_shares(curve.confusion.slice(curve.sizes.size() - 1), curve.classes.size());
}

/// What one trial fills in.
inline constexpr std::array trial_grids{&Curve::training_counts, &Curve::confusion,
                                        &Curve::novel_confusion};

}  // namespace leanset
