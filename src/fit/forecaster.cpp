// The default forecast. A series' scores are taken as padded log-odds against log size
// (evidence.hpp), and followed by a Kalman filter as a local linear trend whose slope dies away
// (trend.hpp; Harvey, "Forecasting, Structural Time Series Models and the Kalman Filter", 1989). No
// one rate of decay suits all curves, so many are averaged by their posterior weight (mixture.hpp).
// The classes of a model borrow their prior slopes from each other (baseline.hpp). That baseline is
// corrected by how curves like it went on (extrapolation.hpp), and the noise of the test rows is
// added last (test_noise.hpp). Unlike one fitted power law, this follows a curve that bends, and
// gives an interval; the price is the priors in priors.hpp and the learnt weights.

#include "fit/forecaster.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "fit/collect.hpp"
#include "fit/extrapolation.hpp"

namespace leanset {
namespace {

/// The noise of the training samples and that of the test rows are taken as independent.
Interval mean_interval(const Point& point, const Interval& tested) {
  const double margin = quantile_95 * std::fmax(point.standard_error, 0.0);
  return {point.mean, std::max(point.mean - std::hypot(margin, point.mean - tested.lower), 0.0),
          std::min(point.mean + std::hypot(margin, tested.upper - point.mean), 1.0)};
}

/// Straight lines between the measurements. Below the first, they lead to a score of 0 at no rows.
Interval interpolate(std::span<const Point> known, std::span<const Interval> measured,
                     double size) {
  const std::size_t next = std::ranges::lower_bound(known, size, {}, &Point::size) - known.begin();
  const Interval& right = measured[next];
  if (next == 0) {
    const double share = size / known[next].size;
    return {share * right.estimate, share < 1 ? 0 : right.lower, right.upper};
  }
  const Interval& left = measured[next - 1];
  const double previous = known[next - 1].size;
  const double share = std::log(size / previous) / std::log(known[next].size / previous);
  return {std::lerp(left.estimate, right.estimate, share),
          std::lerp(left.lower, right.lower, share), std::lerp(left.upper, right.upper, share)};
}

}  // namespace

struct Forecaster::Series {
  Extrapolation extrapolation;
  /// At each known size.
  std::vector<Interval> measured;
};

Forecaster::Forecaster(const Points& points, std::int64_t largest) : series_(points.series.size()) {
  std::map<std::string_view, std::vector<std::size_t>> series_by_model;
  for (std::size_t series = 0; series < series_.size(); ++series) {
    known_.push_back(points_up_to(points, series, largest));
    if (!known_.back().empty()) series_by_model[model_of(points, series)].push_back(series);
  }
  for (const auto& [model, members] : series_by_model) {
    std::vector<KnownSeries> all;
    all.reserve(members.size());
    for (const std::size_t series : members) {
      all.push_back({known_[series], is_average(points, series)});
    }
    std::vector<Baseline> baselines = fit_baselines(all, points.grown_class.empty());
    const ModelFamily family = family_of(model);
    for (std::size_t member = 0; member < members.size(); ++member) {
      const std::size_t series = members[member];
      std::vector<Interval> measured;
      Interval tested{};
      for (const Point& point : known_[series]) {
        tested = test_interval(points, series, place_of(points, point));
        measured.push_back(mean_interval(point, tested));
      }
      series_[series] = std::make_unique<Series>(
          Series{Extrapolation(std::move(baselines[member]), family, tested), std::move(measured)});
    }
  }
}

Forecaster::~Forecaster() = default;

Interval Forecaster::at(std::size_t series, double size) const {
  if (known_[series].empty()) return {undefined, undefined, undefined};
  const Series& own = *series_[series];
  if (size <= known_[series].back().size) return interpolate(known_[series], own.measured, size);
  return own.extrapolation.at(size);
}

}  // namespace leanset
