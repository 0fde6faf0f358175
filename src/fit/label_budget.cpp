// Picking uses up the rows that teach most, so its curve rises steeply and then stays near the
// score of the whole pool. No model of a random curve describes that. But both of its ends are
// measured, since picking every row is labelling every row. So this file only interpolates, along
// the logarithm of the size, and says nothing of any size past the pool.

#include "fit/label_budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/amount.hpp"
#include "base/count_text.hpp"
#include "base/option_name.hpp"
#include "fit/collect.hpp"
#include "fit/curve_points.hpp"
#include "fit/points.hpp"
#include "fit/targets.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

/// Between sizes that are further apart than this factor, the labels needed are not estimated.
constexpr double widest_step = 2.5;
constexpr std::size_t most_default_sizes = 5;

/// The rising sequence that is nearest to the values, by pooling adjacent violators (isotonic
/// regression). One lucky or unlucky size then does not decide the labels needed.
std::vector<double> made_to_rise(const std::vector<double>& values) {
  std::vector<double> rising;
  for (const double value : values) {
    std::size_t first = rising.size();
    double sum = value;
    const auto mean = [&] { return sum / static_cast<double>(rising.size() + 1 - first); };
    while (first > 0 && rising[first - 1] > mean()) sum += rising[--first];
    const double pooled = mean();
    rising.resize(rising.size() + 1);
    std::fill(rising.begin() + static_cast<std::ptrdiff_t>(first), rising.end(), pooled);
  }
  return rising;
}

/// Where the means, moved by so many standard deviations, first meet a score.
LabelsNeeded find_crossing(const std::vector<Point>& points, double deviations, double score) {
  std::vector<double> scores;
  scores.reserve(points.size());
  for (const Point& point : points)
    scores.push_back(point.mean + deviations * std::fmax(point.deviation, 0.0));
  scores = made_to_rise(scores);
  // Pooling equal means must not round them to just under themselves.
  const std::size_t at = std::ranges::lower_bound(scores, score - 1e-12) - scores.begin();
  if (at == points.size()) return {undefined, undefined, undefined};
  const double above = points[at].size;
  if (at == 0) return {undefined, 0, above};
  const double below = points[at - 1].size;
  if (above > widest_step * below) return {undefined, below, above};
  const double share = std::min((score - scores[at - 1]) / (scores[at] - scores[at - 1]), 1.0);
  const double labels = std::min(std::round(below * std::pow(above / below, share)), above);
  return {labels, labels, labels};
}

LabelsNeeded find_labels_needed(const std::vector<Point>& points, double score) {
  const LabelsNeeded mean = find_crossing(points, 0, score);
  if (std::isnan(mean.estimate)) return mean;
  const double soonest = find_crossing(points, 1, score).lower;
  return {mean.estimate, soonest > 0 ? soonest : points.front().size,
          find_crossing(points, -1, score).upper};
}

/// One series' curves with picked labels and with random ones.
struct PairedCurves {
  std::vector<Point> picked;
  std::vector<Point> random;
  double pool_rows;

  double whole_pool() const { return score_at(random, pool_rows); }

  LabelsNeeded picks_needed(double score) const {
    const LabelsNeeded needed = find_labels_needed(picked, score);
    const double last = picked.empty() ? 0 : picked.back().size;
    const bool is_met_later = std::isnan(needed.lower) && last < pool_rows && whole_pool() >= score;
    return is_met_later ? LabelsNeeded{undefined, last, pool_rows} : needed;
  }

  double picked_at(double size) const {
    if (picked.empty() || size <= picked.back().size) return score_at(picked, size);
    const double whole = whole_pool();
    return score_at({{.size = picked.back().size, .mean = std::fmin(picked.back().mean, whole)},
                     {.size = pool_rows, .mean = whole}},
                    size);
  }
};

std::vector<std::int64_t> sizes_to_score(const Points& picked, const FitOptions& options) {
  if (options.at.empty()) {
    const std::size_t count = std::min(picked.sizes.size(), most_default_sizes);
    const std::size_t step = (picked.sizes.size() - 1) / std::max<std::size_t>(count - 1, 1);
    std::vector<std::int64_t> sizes;
    for (std::size_t left = count; left-- > 0;)
      sizes.push_back(picked.sizes[picked.sizes.size() - 1 - left * step]);
    return sizes;
  }
  std::vector<std::int64_t> sizes = parse_amounts(options.at, picked.total, option_name("at"));
  if (sizes.back() > rows_in_pool(picked)) {
    throw UsageError(fmt::format(
        "{} {}: there are only {} distinct rows to pick from; a curve without {} picked forecasts "
        "what more traffic would give",
        option_name("at"), sizes.back(), format_count(rows_in_pool(picked)),
        option_name("sampling")));
  }
  if (sizes.front() < picked.sizes.front()) {
    throw UsageError(fmt::format("{} {}: the smallest size that is measured is {}",
                                 option_name("at"), sizes.front(),
                                 format_count(picked.sizes.front())));
  }
  return sizes;
}

std::vector<Target> default_targets(const Points& points, std::span<const double> whole_pool) {
  std::vector<Target> targets;
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    const double score = whole_pool[series] - LabelBudget::default_shortfall;
    if (score > 0 && (!is_average(points, series) || points.series[series] == "macro"))
      targets.push_back({series, score});
  }
  return targets;
}

double picks_to_find_all(const Replay& replay, std::span<const Weight> available) {
  double sum = 0;
  for (std::size_t repeat = 0; repeat < replay.found_at.shape[0]; ++repeat) {
    const auto found_at = replay.found_at.slice(repeat);
    for (std::size_t own = 0; own < available.size(); ++own) {
      if (available[own] > 0 && found_at[own] == 0) return undefined;
    }
    sum += static_cast<double>(std::ranges::max(found_at));
  }
  return sum / static_cast<double>(replay.found_at.shape[0]);
}

/// The exact mean. Give each of the N rows a uniform time from 0 to 1. A class of k rows is found
/// by the time t with a chance of 1 - (1 - t)^k, and the mean rank of the row that completes the
/// set is N + 1 times its mean time. The integral is taken along the logarithm of t.
double draws_to_find_all(std::span<const Weight> available) {
  constexpr int steps = 4000;
  const auto rows = static_cast<double>(std::reduce(available.begin(), available.end()));
  const double earliest = 1e-3 / rows;
  const double step = -std::log(earliest) / steps;
  double mean_time = earliest;
  for (int at = 0; at < steps; ++at) {
    const double time = earliest * std::exp((at + 0.5) * step);
    double all_found = 1;
    for (const Weight count : available) {
      if (count > 0) all_found *= -std::expm1(static_cast<double>(count) * std::log1p(-time));
    }
    mean_time += (1 - all_found) * time * step;
  }
  return (rows + 1) * mean_time;
}

}  // namespace

void check_budget_options(const Curve& picked, const ForecastOptions& options) {
  if (!options.fit.fit_to.empty() || !options.fit.cutoffs.empty()) {
    throw UsageError(fmt::format("{} and {} are for fits, and no model is fitted to picked rows",
                                 option_name("fit-to"), option_name("cutoffs")));
  }
  const Points points = plan_points(picked, options.metric);
  parse_targets(options.fit.targets, points);
  sizes_to_score(points, options.fit);
}

LabelBudget plan_labels(const Curve& picked, const Replay& replay, const ForecastOptions& options) {
  check_budget_options(picked, options);
  const Points points = curve_points(picked, options.metric);
  const Points random = curve_points(replay.random, options.metric);
  LabelBudget budget{.metric = options.metric,
                     .series = points.series,
                     .targets_are_given = !options.fit.targets.empty(),
                     .sizes = sizes_to_score(points, options.fit),
                     .picked_to_find_all = picks_to_find_all(replay, picked.available),
                     .random_to_find_all = draws_to_find_all(classes_in_pool(picked))};
  budget.picked = budget.random = Grid<double>({budget.sizes.size(), budget.series.size()});
  std::vector<PairedCurves> curves;
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    curves.push_back({points_up_to(points, series, points.total),
                      points_up_to(random, series, points.total),
                      static_cast<double>(rows_in_pool(points))});
    budget.whole_pool.push_back(curves.back().whole_pool());
    for (std::size_t at = 0; at < budget.sizes.size(); ++at) {
      const auto size = static_cast<double>(budget.sizes[at]);
      budget.picked(at, series) = curves.back().picked_at(size);
      budget.random(at, series) = score_at(curves.back().random, size);
    }
  }
  for (const auto& [series, score] : budget.targets_are_given
                                         ? parse_targets(options.fit.targets, points)
                                         : default_targets(points, budget.whole_pool)) {
    budget.targets.push_back({series, score, curves[series].picks_needed(score),
                              find_labels_needed(curves[series].random, score)});
  }
  return budget;
}

}  // namespace leanset
