#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "curve/curve.hpp"
#include "io/sheet.hpp"
#include "leanset/array.hpp"
#include "leanset/forecast.hpp"

namespace leanset {

/// One series at one size.
struct Point {
  double size;
  double mean;
  double deviation;
  double repeats;
  double train_count;
  /// As `rows_in_one_test` counts them.
  double test_count;
  /// The mean's, from a file of points or else from the repeats. NaN if neither gives it.
  double standard_error;
};

/// The class's rows that a trial was really tested on, on average. In a sample, they are fewer than
/// the `test_count` that they stand for.
double rows_in_one_test(const Points& points, std::size_t series, std::size_t size);

/// Whether every trial is tested on the same rows of the class.
inline bool has_fixed_test(const Points& points, std::size_t series) {
  return !points.held_out.empty() && points.held_out[series] > 0;
}

/// The points of a series that are defined, up to a size.
std::vector<Point> points_up_to(const Points& points, std::size_t series, std::int64_t largest);

/// The mean at a size, interpolated along the logarithm of the size. NaN outside the points.
double score_at(const std::vector<Point>& points, double size);

/// The rows that the sizes were drawn from.
inline std::int64_t rows_in_pool(const Points& points) {
  return points.pool_rows > 0 ? points.pool_rows : points.total;
}

/// Where a point's size lies among `points.sizes`.
std::size_t place_of(const Points& points, const Point& point);

/// Whether the series is a class that has rows but no score at any size.
bool is_never_tested(const Points& points, std::size_t series);

/// Whether the series is "weighted", "macro" or "micro", and so not a class.
bool is_average(const Points& points, std::size_t series);

/// Every trial's scores: [size, repeat, series].
struct TrialScores {
  Grid<double> precision;
  Grid<double> recall;
  Grid<double> f_measure;
};

/// `confusion` is [size, repeat]. If `shares` is given, the test rows are
/// reweighted to that mix of classes; those with NaN divide the rest as they did before.
TrialScores score_trials(const Grid<SparseConfusion>& confusion, std::size_t classes,
                         std::span<const double> shares = {});

/// As an archive has it: "F-measure".
std::string metric_title(const Metric& metric);

/// The names and sizes of a curve's points. Its trials need not have run.
Points plan_points(const Curve& curve, const Metric& metric);
Points curve_points(const Curve& curve, const Metric& metric);

/// From the columns size and score, a row a repeat. The columns series, model, standard_error,
/// train_count and test_count are optional.
Points sheet_points(const Sheet& sheet);

/// The name of the model that a series was measured with. Empty if it is not known.
std::string_view model_of(const Points& points, std::size_t series);

}  // namespace leanset
