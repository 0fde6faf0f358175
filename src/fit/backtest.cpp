#include "fit/backtest.hpp"

#include <cmath>

#include "fit/collect.hpp"
#include "fit/forecaster.hpp"

namespace leanset {
namespace {

double mean_error(std::span<const Point> later, auto predict) {
  std::vector<double> errors;
  errors.reserve(later.size());
  for (const Point& point : later) errors.push_back(std::abs(predict(point.size) - point.mean));
  return defined_mean(errors);
}

void test_series(const Points& points, const Forecaster& forecaster, std::size_t cutoff,
                 std::size_t series, Backtest& result) {
  const std::vector<Point>& known = forecaster.known(series);
  const std::vector<Point> all = points_up_to(points, series, points.sizes.back());
  const auto later = std::span(all).subspan(known.size());
  if (known.empty() || later.empty()) return;

  std::size_t place = 0;
  const auto record = [&](double error, const std::string& status) {
    result.error(cutoff, place, series) = error;
    result.status(cutoff, place++, series) = status;
  };
  for (const CurveModel& model : all_models()) {
    const Fit fit = fit_model(model, known);
    record(mean_error(later, [&](double size) { return model(fit.parameters, size); }), fit.status);
  }
  record(mean_error(later, [&](double) { return known.back().mean; }), fit_status::converged);

  std::vector<double> errors;
  std::vector<double> held;
  for (const Point& point : later) {
    const Interval interval = forecaster.at(series, point.size);
    errors.push_back(std::abs(interval.estimate - point.mean));
    held.push_back(interval.lower <= point.mean && point.mean <= interval.upper);
  }
  record(defined_mean(errors), fit_status::converged);
  result.coverage(cutoff, series) = defined_mean(held);
}

}  // namespace

Backtest backtest(const Points& points, const std::vector<std::int64_t>& cutoffs) {
  Backtest result{.cutoffs = cutoffs, .series = points.series};
  for (const CurveModel& model : all_models()) result.models.push_back(model.name);
  result.models.insert(result.models.end(), {"last_value", "forecast"});
  result.error =
      Grid<double>({cutoffs.size(), result.models.size(), points.series.size()}, undefined);
  result.status = Grid<std::string>(result.error.shape, fit_status::too_few_points);
  result.coverage = Grid<double>({cutoffs.size(), points.series.size()}, undefined);

  for (std::size_t cutoff = 0; cutoff < cutoffs.size(); ++cutoff) {
    const Forecaster forecaster(points, cutoffs[cutoff]);
    for (std::size_t series = 0; series < points.series.size(); ++series) {
      test_series(points, forecaster, cutoff, series, result);
    }
  }
  return result;
}

}  // namespace leanset
