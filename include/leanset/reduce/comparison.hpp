#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "leanset/base/grid.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

enum class ReductionMethod { none, hdr, rival, automatic, random_sample };

/// One way to reduce the training rows, and what it left.
struct Configuration {
  /// "no reduction", "HDR k=25", ...
  std::string name;
  ReductionMethod method = ReductionMethod::none;
  /// HDR's k, and 0 for the other methods.
  int bins = 0;
  std::int64_t rows = 0;
  std::int64_t features = 0;
  double reduction_seconds = 0;
};

/// The HDR paper's Tables 1 and 2, and the numbers behind its Figures 1 and 2.
struct Comparison {
  std::vector<std::string> classes;
  bool has_normal_class = false;
  std::vector<std::string> classifiers;
  /// The first is the unreduced data. A random sample follows the one whose size it has.
  std::vector<Configuration> configurations;
  Grid<Weight> confusion;               ///< [configuration, classifier, actual, predicted]
  Grid<double> training_seconds;        ///< [configuration, classifier]
  Grid<double> classification_seconds;  ///< [configuration, classifier]: Figure 2
  /// For each feature of the data: what the rival ranked by.
  std::vector<double> one_r;

  /// Figure 1, if it was asked for: parts of the training data, in rows.
  std::vector<std::int64_t> volumes;
  /// The names of the configurations that were timed on them.
  std::vector<std::string> timed;
  Grid<double> volume_seconds;  ///< [volume, timed]
};

}  // namespace leanset
