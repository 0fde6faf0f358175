#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "leanset/base/grid.hpp"
#include "leanset/fit/models.hpp"
#include "leanset/fit/points.hpp"
#include "leanset/fit/targets.hpp"

namespace leanset {

/// Sizes are amounts of `Points::total`: "5000", "20%", "10x".
struct FitOptions {
  static inline const std::vector<std::string> default_cutoffs{"10%", "20%", "50%"};
  static inline const std::vector<std::string> default_at{"2x", "10x"};

  std::string fit_to;                ///< every size, if empty
  std::vector<std::string> cutoffs;  ///< if empty, those of the default that can be tested
  std::vector<std::string> at;       ///< if empty, the default
  std::vector<std::string> targets;  ///< see `parse_targets`
};

struct ModelFits {
  std::string model;
  std::string formula;
  std::vector<std::string> parameter_names;
  std::vector<Fit> fits;  ///< [series]
};

struct Fits {
  std::int64_t fit_to;  ///< the largest size used
  std::vector<std::string> series;
  std::vector<ModelFits> models;
};

/// Each model is fitted up to a cutoff, and compared with the means at all larger sizes.
struct Backtest {
  std::vector<std::int64_t> cutoffs;
  /// The models, then "last_value" and "forecast".
  std::vector<std::string> models;
  std::vector<std::string> series;
  Grid<double> error;        ///< [cutoff, model, series]: the mean absolute difference
  Grid<std::string> status;  ///< [cutoff, model, series]
  Grid<double> coverage;     ///< [cutoff, series]: the share of the means in the 90% interval
};

/// The default forecast at some sizes, with its 90% interval.
struct Outlook {
  std::vector<std::int64_t> sizes;
  std::vector<std::string> series;
  Grid<double> estimate;  ///< [size, series]
  Grid<double> lower;
  Grid<double> upper;
};

struct Forecast {
  Outlook asked;
  /// For drawing: from the largest size fitted to the largest asked for or needed.
  Outlook band;
  /// [series]: the estimate for the rows that the user has.
  std::vector<double> current;
  /// [series]: whether the evidence is too thin to answer a target.
  std::vector<bool> too_few_examples;
  std::vector<Need> needs;
};

struct Analysis {
  Points points;
  Fits fits;
  Backtest backtest;
  Forecast forecast;
};

/// Throws the UsageError that `analyse` would. It needs only the names and sizes of the points.
void check_fit_options(const Points& points, const FitOptions& options);

Analysis analyse(const Points& points, const FitOptions& options);

}  // namespace leanset
