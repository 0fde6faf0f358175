#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "fit/points.hpp"

namespace leanset {

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The mean of the values that are defined, or NaN.
double defined_mean(const std::vector<double>& values);

/// What the repeats of one series measured at one size.
struct Repeats {
  std::vector<double> scores;
  std::vector<double> train_counts;
  std::vector<double> test_counts;
};

/// Fills the grids of `points` from `repeats`, which is [size, series].
void collect(const Grid<Repeats>& repeats, Points& points);

}  // namespace leanset
