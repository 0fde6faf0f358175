#pragma once

#include <cstddef>

#include "fit/points.hpp"

namespace leanset {

/// A normal value lies within this many deviations of its mean 90% of the time.
inline constexpr double quantile_95 = 1.6448536269514722;

/// A score with its 90% interval, all in [0, 1]. NaN for a series that has no point.
struct Interval {
  double estimate;
  double lower;
  double upper;
};

/// Wilson's interval for a score that is taken as a share of the test rows. It has no width if the
/// rows are NaN.
Interval share_interval(double score, double test_rows);

/// The test rows at which that interval leaves out the target. Infinite if the score equals it.
double test_rows_to_tell(double score, double target);

/// The different rows that a point's repeats were tested on, all together. NaN if they are not
/// known, and for the macro average, whose classes count equally whatever their rows.
double rows_tested(const Points& points, std::size_t series, std::size_t size);

/// What the mean at a size might have been on other test rows of the same traffic.
Interval test_interval(const Points& points, std::size_t series, std::size_t size);

}  // namespace leanset
