#include "fit/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/amount.hpp"
#include "base/count_text.hpp"
#include "base/option_name.hpp"
#include "fit/backtest.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

/// The options, in rows.
struct Plan {
  std::int64_t fit_to;
  std::vector<std::int64_t> cutoffs;
  std::vector<std::int64_t> at;
  std::vector<Target> targets;
};

std::int64_t plan_fit_to(const Points& points, const std::string& amount) {
  if (amount.empty()) return points.sizes.back();
  const auto beyond = std::ranges::upper_bound(
      points.sizes, parse_amount(amount, points.total, option_name("fit-to")));
  if (beyond == points.sizes.begin()) {
    throw UsageError(fmt::format("{} {}: it is below the smallest size, {} rows",
                                 option_name("fit-to"), amount,
                                 format_count(points.sizes.front())));
  }
  return *std::prev(beyond);
}

std::vector<std::int64_t> plan_cutoffs(const Points& points,
                                       const std::vector<std::string>& given) {
  const auto untestable = [&](std::int64_t cutoff) {
    return cutoff < points.sizes.front() || cutoff >= points.sizes.back();
  };
  std::vector<std::int64_t> cutoffs =
      given.empty()
          ? parse_amounts(FitOptions::default_cutoffs, rows_in_pool(points), option_name("cutoffs"))
          : parse_amounts(given, points.total, option_name("cutoffs"));
  if (given.empty()) std::erase_if(cutoffs, untestable);
  const auto wrong = std::ranges::find_if(cutoffs, untestable);
  if (wrong == cutoffs.end()) return cutoffs;
  throw UsageError(fmt::format(
      "{}: {} rows needs a size at or below it and one above, but the sizes are {} to {}",
      option_name("cutoffs"), format_count(*wrong), format_count(points.sizes.front()),
      format_count(points.sizes.back())));
}

Plan make_plan(const Points& points, const FitOptions& options) {
  const std::vector<std::string>& at = options.at.empty() ? FitOptions::default_at : options.at;
  Plan plan{.fit_to = plan_fit_to(points, options.fit_to),
            .cutoffs = plan_cutoffs(points, options.cutoffs),
            .at = parse_amounts(at, points.total, option_name("at")),
            .targets = parse_targets(options.targets, points)};
  if (plan.at.front() < 1)
    throw UsageError(fmt::format("{}: a size must be at least 1 row", option_name("at")));
  return plan;
}

Fits fit_all(const Points& points, std::int64_t fit_to) {
  Fits all{.fit_to = fit_to, .series = points.series};
  for (const CurveModel& model : all_models()) {
    all.models.push_back({model.name, model.formula, model.parameter_names()});
    for (std::size_t series = 0; series < points.series.size(); ++series) {
      all.models.back().fits.push_back(fit_model(model, points_up_to(points, series, fit_to)));
    }
  }
  return all;
}

Outlook look_out(const Points& points, const Forecaster& forecaster,
                 const std::vector<std::int64_t>& sizes) {
  const Grid<double> empty({sizes.size(), points.series.size()});
  Outlook outlook{sizes, points.series, empty, empty, empty};
  for (std::size_t size = 0; size < sizes.size(); ++size) {
    for (std::size_t series = 0; series < points.series.size(); ++series) {
      const Interval interval = forecaster.at(series, sizes[size]);
      outlook.estimate(size, series) = interval.estimate;
      outlook.lower(size, series) = interval.lower;
      outlook.upper(size, series) = interval.upper;
    }
  }
  return outlook;
}

std::vector<std::int64_t> band_sizes(const Points& points, const Plan& plan,
                                     const std::vector<Need>& needs) {
  double last = std::max(plan.at.back(), points.sizes.back());
  for (const Need& need : needs) last = std::fmax(last, need.rows);
  constexpr int steps = 24;
  std::vector<std::int64_t> sizes;
  for (int step = 0; step <= steps; ++step) {
    const std::int64_t size =
        std::llround(plan.fit_to * std::pow(last / plan.fit_to, 1.0 * step / steps));
    if (sizes.empty() || size > sizes.back()) sizes.push_back(size);
  }
  return sizes;
}

Forecast forecast(const Points& points, const Plan& plan) {
  const Forecaster forecaster(points, plan.fit_to);
  Forecast result{.asked = look_out(points, forecaster, plan.at),
                  .current = look_out(points, forecaster, {points.total}).estimate.values,
                  .standings = find_standings(points, forecaster)};
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    result.too_few_examples.push_back(has_too_few_examples(forecaster.known(series)) ||
                                      result.standings[series].test_rows <
                                          fewest_rows_for_a_verdict);
  }
  for (const Target& target : plan.targets) {
    result.needs.push_back(find_need(points, forecaster, result.standings[target.series], target));
  }
  result.band = look_out(points, forecaster, band_sizes(points, plan, result.needs));
  return result;
}

}  // namespace

void check_fit_options(const Points& points, const FitOptions& options) {
  make_plan(points, options);
}

Analysis analyse(const Points& points, const FitOptions& options) {
  const Plan plan = make_plan(points, options);
  return {points, fit_all(points, plan.fit_to), backtest(points, plan.cutoffs),
          forecast(points, plan)};
}

}  // namespace leanset
