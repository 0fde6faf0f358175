// Repeats draw new training rows, but they are all tested on rows of one data set. However well
// they agree, a class with five rows has been tested on five rows. The interval is Wilson's
// ("Probable Inference, the Law of Succession, and Statistical Inference", 1927), which keeps its
// width at scores of 0 and 1. It is exact in form for recall, and a little wide for F1.

#include "fit/test_noise.hpp"

#include <algorithm>
#include <cmath>

#include "fit/collect.hpp"

namespace leanset {
namespace {

bool is_macro(const Points& points, std::size_t series) {
  return is_average(points, series) && points.series[series] == "macro";
}

/// The classes have different test rows, so their errors are independent.
Interval macro_interval(const Points& points, double score, std::size_t size) {
  double below = 0;
  double above = 0;
  double classes = 0;
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    if (is_average(points, series)) continue;
    // A class counts as it was at the last size that tested it.
    std::size_t tested = size;
    while (tested > 0 && points.repeats(tested, series) == 0) --tested;
    if (points.repeats(tested, series) == 0) continue;
    const Interval own = test_interval(points, series, tested);
    below = std::hypot(below, own.estimate - own.lower);
    above = std::hypot(above, own.upper - own.estimate);
    ++classes;
  }
  if (classes == 0) return {score, score, score};
  return {score, std::max(score - below / classes, 0.0), std::min(score + above / classes, 1.0)};
}

}  // namespace

Interval share_interval(double score, double test_rows) {
  if (std::isnan(test_rows)) return {score, score, score};
  const double added = quantile_95 * quantile_95;
  const double centre = (score * test_rows + added / 2) / (test_rows + added);
  const double margin =
      quantile_95 * std::sqrt(score * (1 - score) * test_rows + added / 4) / (test_rows + added);
  return {score, std::clamp(centre - margin, 0.0, score), std::clamp(centre + margin, score, 1.0)};
}

double test_rows_to_tell(double score, double target) {
  if (score == target) return INFINITY;
  const double rows = target * (1 - target) * std::pow(quantile_95 / (score - target), 2);
  return std::max(std::ceil(rows), 1.0);
}

double rows_tested(const Points& points, std::size_t series, std::size_t size) {
  if (is_macro(points, series)) return undefined;
  if (is_average(points, series)) {
    double rows = 0;
    for (std::size_t own = 0; own < points.series.size(); ++own) {
      if (!is_average(points, own)) rows += std::fmax(rows_tested(points, own, size), 0.0);
    }
    return rows > 0 ? rows : undefined;
  }
  const double each = rows_in_one_test(points, series, size);
  const double all = (points.sampled_test.empty() ? points.available : points.sampled_test)[series];
  if (has_fixed_test(points, series) || !(each < all)) return each;
  // Each repeat tests on a random part of the class, and the parts overlap. Together they have at
  // least the rows of the largest.
  const double expected = all * (1 - std::pow(1 - each / all, points.repeats(size, series)));
  return std::max(expected, std::ceil(each));
}

Interval test_interval(const Points& points, std::size_t series, std::size_t size) {
  const double score = points.mean(size, series);
  if (is_macro(points, series)) return macro_interval(points, score, size);
  const Interval own = share_interval(score, rows_tested(points, series, size));
  if (points.alarm_margin_below.values.empty()) return own;
  // False alarms are rows of other classes, so their noise is independent of the class's own.
  const double below = std::hypot(score - own.lower, points.alarm_margin_below(size, series));
  const double above = std::hypot(own.upper - score, points.alarm_margin_above(size, series));
  return {score, std::max(score - below, 0.0), std::min(score + above, 1.0)};
}

}  // namespace leanset
