#include "fit/points.hpp"

#include <algorithm>
#include <cmath>

#include "classify/metrics.hpp"
#include "fit/collect.hpp"

namespace leanset {

double defined_mean(const std::vector<double>& values) {
  // A running mean gives equal values back exactly, so that a flat curve stays flat.
  double mean = 0;
  double count = 0;
  for (const double value : values) {
    if (!std::isnan(value)) mean += (value - mean) / ++count;
  }
  return count > 0 ? mean : undefined;
}

void collect(const Grid<Repeats>& repeats, Points& points) {
  points.repeats = Grid<std::int64_t>(repeats.shape);
  points.mean = points.deviation = points.train_count = points.test_count =
      Grid<double>(repeats.shape);
  for (std::size_t cell = 0; cell < repeats.values.size(); ++cell) {
    const Repeats& measured = repeats.values[cell];
    const double mean = defined_mean(measured.scores);
    double squares = 0;
    std::int64_t count = 0;
    for (const double value : measured.scores) {
      if (std::isnan(value)) continue;
      squares += (value - mean) * (value - mean);
      ++count;
    }
    points.repeats.values[cell] = count;
    points.mean.values[cell] = mean;
    points.deviation.values[cell] = count > 1 ? std::sqrt(squares / (count - 1)) : undefined;
    points.train_count.values[cell] = defined_mean(measured.train_counts);
    points.test_count.values[cell] = defined_mean(measured.test_counts);
  }
}

double rows_in_one_test(const Points& points, std::size_t series, std::size_t size) {
  if (points.sampled_test.empty()) return points.test_count(size, series);
  const double drawn = has_fixed_test(points, series) ? 0 : points.train_count(size, series);
  return std::min(points.test_count(size, series), std::fdim(points.sampled_test[series], drawn));
}

std::vector<Point> points_up_to(const Points& points, std::size_t series, std::int64_t largest) {
  std::vector<Point> kept;
  for (std::size_t size = 0; size < points.sizes.size() && points.sizes[size] <= largest; ++size) {
    if (points.repeats(size, series) == 0) continue;
    const auto repeats = static_cast<double>(points.repeats(size, series));
    const double given =
        points.standard_error.values.empty() ? undefined : points.standard_error(size, series);
    const double from_repeats = points.deviation(size, series) / std::sqrt(repeats);
    kept.push_back({.size = static_cast<double>(points.sizes[size]),
                    .mean = points.mean(size, series),
                    .deviation = points.deviation(size, series),
                    .repeats = repeats,
                    .train_count = points.train_count(size, series),
                    .test_count = rows_in_one_test(points, series, size),
                    .standard_error = std::isnan(given) ? from_repeats : given});
  }
  return kept;
}

double score_at(const std::vector<Point>& points, double size) {
  const auto above = std::ranges::lower_bound(points, size, {}, &Point::size);
  if (above != points.end() && above->size == size) return above->mean;
  if (above == points.begin() || above == points.end()) return undefined;
  const Point& below = *std::prev(above);
  return std::lerp(below.mean, above->mean,
                   std::log(size / below.size) / std::log(above->size / below.size));
}

std::size_t place_of(const Points& points, const Point& point) {
  return std::ranges::lower_bound(points.sizes, point.size) - points.sizes.begin();
}

bool is_never_tested(const Points& points, std::size_t series) {
  return !is_average(points, series) && points.available[series] != 0 &&
         points_up_to(points, series, points.sizes.back()).empty();
}

bool is_average(const Points& points, std::size_t series) {
  // A class may be called "macro" too, but a class has rows.
  return std::isnan(points.available[series]) &&
         std::ranges::count(series_names({}), points.series[series]) > 0;
}

}  // namespace leanset
