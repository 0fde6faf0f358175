#include "leanset/fit/forecaster.hpp"

#include <algorithm>
#include <cmath>

#include "fit/collect.hpp"

namespace leanset {
namespace {

constexpr double quantile_95 = 1.6448536269514722;

Interval measured(const Point& point) {
  const double margin = quantile_95 * std::fmax(point.deviation, 0.0) / std::sqrt(point.repeats);
  return {point.mean, std::max(point.mean - margin, 0.0), std::min(point.mean + margin, 1.0)};
}

/// Straight lines between the measurements. Below the first, they lead to a score of 0 at no rows.
Interval interpolate(const std::vector<Point>& known, double size) {
  const auto next = std::ranges::lower_bound(known, size, {}, &Point::size);
  const Interval right = measured(*next);
  if (next == known.begin()) {
    const double share = size / next->size;
    return {share * right.estimate, share < 1 ? 0 : right.lower, right.upper};
  }
  const Point& previous = *std::prev(next);
  const Interval left = measured(previous);
  const double share = std::log(size / previous.size) / std::log(next->size / previous.size);
  return {std::lerp(left.estimate, right.estimate, share),
          std::lerp(left.lower, right.lower, share), std::lerp(left.upper, right.upper, share)};
}

/// A power law on the error: a line through log(1 - score) against log size, with larger sizes
/// weighted more and the slope shrunk towards 0.
class Trend {
 public:
  explicit Trend(const std::vector<Point>& known) {
    double weights = 0;
    for (const Point& point : known) {
      weights += point.size;
      centre_ += point.size / weights * (std::log(point.size) - centre_);
      level_ += point.size / weights * (log_error(point) - level_);
    }
    double spread = 0.05;
    for (const Point& point : known) {
      const double distance = std::log(point.size) - centre_;
      spread += point.size / weights * distance * distance;
      slope_ += point.size / weights * distance * (log_error(point) - level_);
    }
    slope_ /= spread;
  }

  Interval at(double size) const {
    const double distance = std::log(size) - centre_;
    const auto score = [&](double shift) {
      return std::clamp(1 + padding - std::exp(level_ + slope_ * distance + shift), 0.0, 1.0);
    };
    const double margin = quantile_95 * 0.15 * distance;
    return {score(0), score(margin), score(-margin)};
  }

 private:
  static constexpr double padding = 1e-4;
  static double log_error(const Point& point) { return std::log(1 + padding - point.mean); }

  double centre_ = 0;
  double level_ = 0;
  double slope_ = 0;
};

}  // namespace

struct Forecaster::Trends {
  std::vector<Trend> of_series;
};

Forecaster::Forecaster(const Points& points, std::int64_t largest) {
  auto trends = std::make_unique<Trends>();
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    known_.push_back(points_up_to(points, series, largest));
    trends->of_series.emplace_back(known_.back());
  }
  trends_ = std::move(trends);
}

Forecaster::~Forecaster() = default;

Interval Forecaster::at(std::size_t series, double size) const {
  if (known_[series].empty()) return {undefined, undefined, undefined};
  if (size <= known_[series].back().size) return interpolate(known_[series], size);
  return trends_->of_series[series].at(size);
}

}  // namespace leanset
