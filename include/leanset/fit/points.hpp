#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/base/grid.hpp"
#include "leanset/curve/curve.hpp"
#include "leanset/io/sheet.hpp"

namespace leanset {

/// The scores that are fitted, whichever tool measured them. What is not known is NaN or empty.
struct Points {
  std::string classifier;
  std::string metric;
  /// The traffic mix that the scores hold for, as the user gave it.
  std::string prevalence;
  /// If not empty, the sizes count this class's rows alone.
  std::string grown_class;
  /// The size that the user has: 100%, or 1x.
  std::int64_t total = 0;
  /// If not, `total` is only the largest size.
  bool knows_total = true;

  std::vector<std::int64_t> sizes;
  std::vector<std::string> series;
  Grid<std::int64_t> repeats;  ///< [size, series]: those in which the score is defined
  Grid<double> mean;           ///< [size, series]
  Grid<double> deviation;      ///< [size, series]: the standard deviation of the repeats
  Grid<double> train_count;    ///< [size, series]: the class's training rows, on average
  Grid<double> test_count;     ///< [size, series]

  std::vector<double> available;           ///< [series]: the class's rows at `total`
  std::vector<double> held_out;            ///< [series]: its further rows, which only test
  std::vector<std::string> confused_with;  ///< [series]: where most of the class's errors lie
};

/// One series at one size.
struct Point {
  double size;
  double mean;
  double deviation;
  double repeats;
  double train_count;
  double test_count;
};

/// The points of a series that are defined, up to a size.
std::vector<Point> points_up_to(const Points& points, std::size_t series, std::int64_t largest);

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

/// `confusion` is [size, repeat, actual, predicted]. If `shares` is given, the test rows are
/// reweighted to that mix of classes; those with NaN divide the rest as they did before.
TrialScores score_trials(const Grid<Weight>& confusion, std::span<const double> shares = {});

enum class Measure { f, precision, recall, novel_f };
inline constexpr std::array<std::string_view, 4> measure_names{"f", "precision", "recall",
                                                               "novel-f"};

/// Which of a curve's scores become points.
struct Metric {
  Measure measure = Measure::f;
  std::vector<std::string> prevalence;  ///< CLASS=SHARE

  bool operator==(const Metric&) const = default;
};

/// As it reads in a sentence: "F-measure".
std::string metric_title(const Metric& metric);

/// The names and sizes of a curve's points. Its trials need not have run.
Points plan_points(const Curve& curve, const Metric& metric);
Points curve_points(const Curve& curve, const Metric& metric);

/// From the columns size and score, a row a repeat; series, train_count and test_count are
/// optional.
Points sheet_points(const Sheet& sheet);

}  // namespace leanset
