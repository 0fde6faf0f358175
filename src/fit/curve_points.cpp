#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/amount.hpp"
#include "base/names.hpp"
#include "base/option_name.hpp"
#include "classify/metrics.hpp"
#include "fit/collect.hpp"
#include "fit/points.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

struct MetricSource {
  const char* title;
  Grid<SparseConfusion> Curve::* confusion;
  Grid<double> TrialScores::* scores;
};

constexpr std::array<MetricSource, measure_names.size()> metric_sources{{
    {"F-measure", &Curve::confusion, &TrialScores::f_measure},
    {"precision", &Curve::confusion, &TrialScores::precision},
    {"recall", &Curve::confusion, &TrialScores::recall},
    {"F-measure of novel rows", &Curve::novel_confusion, &TrialScores::f_measure},
}};

const MetricSource& source_of(const Metric& metric) {
  return metric_sources[static_cast<std::size_t>(metric.measure)];
}

/// A share for each class, NaN if it is not named. Empty if none is.
std::vector<double> parse_prevalence(const std::vector<std::string>& items,
                                     const std::vector<std::string>& classes) {
  if (items.empty()) return {};
  std::vector<double> shares(classes.size(), undefined);
  double sum = 0;
  for (const std::string& item : items) {
    const std::size_t equals = item.rfind('=');
    if (equals == std::string::npos) {
      throw UsageError(fmt::format("{} {}: expected CLASS=SHARE, as Normal=99%",
                                   option_name("prevalence"), item));
    }
    const std::size_t named =
        require_name(classes, item.substr(0, equals), option_name("prevalence"), "class");
    if (!std::isnan(shares[named])) {
      throw UsageError(
          fmt::format("{} {}: the class has a share already", option_name("prevalence"), item));
    }
    shares[named] = parse_share(item.substr(equals + 1), option_name("prevalence"));
    sum += shares[named];
  }
  constexpr double rounding = 1e-9;
  const bool all_named = items.size() == classes.size();
  if (all_named ? std::abs(sum - 1) > rounding : sum > 1 - rounding) {
    throw UsageError(fmt::format("{} {}: the shares add up to {:g}%, and must {}",
                                 option_name("prevalence"), fmt::join(items, ","), 100 * sum,
                                 all_named ? "make 100%" : "leave some for the other classes"));
  }
  return shares;
}

/// What a test row of each class must count as, for the classes to have these shares.
std::vector<double> row_weights(const SparseConfusion& confusion, std::size_t classes,
                                std::span<const double> shares) {
  std::vector<double> weights(classes, 1.0);
  if (shares.empty()) return weights;
  const std::vector<Weight> tested = tested_rows(confusion, classes);
  double other_share = 1;
  double other_rows = 0;
  for (std::size_t actual = 0; actual < classes; ++actual) {
    if (std::isnan(shares[actual])) {
      other_rows += tested[actual];
    } else {
      other_share -= shares[actual];
    }
  }
  for (std::size_t actual = 0; actual < classes; ++actual) {
    if (tested[actual] == 0) continue;
    weights[actual] =
        std::isnan(shares[actual]) ? other_share / other_rows : shares[actual] / tested[actual];
  }
  return weights;
}

/// For each class, the one that it shares most errors with at the largest size. Precision suffers
/// only from false alarms, and recall only from misses.
std::vector<std::string> find_confusions(const Curve& curve, const MetricSource& source,
                                         std::span<const double> shares) {
  const std::size_t classes = curve.classes.size();
  ByClassPair errors;
  for (const SparseConfusion& confusion : (curve.*source.confusion).slice(curve.sizes.size() - 1)) {
    const std::vector<double> weights = row_weights(confusion, classes, shares);
    for (const auto& [actual, predicted, rows] : confusion) {
      if (actual == predicted) continue;
      const double weighted = rows * weights[actual];
      if (source.scores != &TrialScores::precision) errors[{actual, predicted}] += weighted;
      if (source.scores != &TrialScores::recall) errors[{predicted, actual}] += weighted;
    }
  }
  std::vector<std::string> others(classes);
  std::vector<double> most(classes);
  for (const auto& [pair, rows] : errors) {
    const auto [own, other] = pair;
    if (rows <= most[own]) continue;
    most[own] = rows;
    others[own] = curve.classes[other];
  }
  return others;
}

}  // namespace

std::string metric_title(const Metric& metric) {
  return source_of(metric).title;
}

TrialScores score_trials(const Grid<SparseConfusion>& confusion, std::size_t classes,
                         std::span<const double> shares) {
  const std::size_t series = classes + series_names({}).size();
  const Grid<double> empty({confusion.shape[0], confusion.shape[1], series});
  TrialScores all{empty, empty, empty};
  for (std::size_t size = 0; size < confusion.shape[0]; ++size) {
    for (std::size_t repeat = 0; repeat < confusion.shape[1]; ++repeat) {
      const SparseConfusion& matrix = confusion(size, repeat);
      const Scores scores = score(matrix, row_weights(matrix, classes, shares));
      std::ranges::copy(scores.precision, all.precision.slice(size, repeat).begin());
      std::ranges::copy(scores.recall, all.recall.slice(size, repeat).begin());
      std::ranges::copy(scores.f_measure, all.f_measure.slice(size, repeat).begin());
    }
  }
  return all;
}

Points plan_points(const Curve& curve, const Metric& metric) {
  parse_prevalence(metric.prevalence, curve.classes);
  Points points{.classifier = curve.classifier,
                .metric = metric_title(metric),
                .prevalence = fmt::to_string(fmt::join(metric.prevalence, ", ")),
                .grown_class = curve.grown_class,
                .sizes = curve.sizes,
                .series = series_names(curve.classes),
                .available = {curve.available.begin(), curve.available.end()}};
  points.available.resize(points.series.size(), undefined);
  for (std::size_t own = 0; own < curve.classes.size(); ++own) {
    if (curve.grown_class.empty() || curve.grown_class == curve.classes[own]) {
      points.total += curve.available[own];
    }
  }
  return points;
}

Points curve_points(const Curve& curve, const Metric& metric) {
  Points points = plan_points(curve, metric);
  const MetricSource& source = source_of(metric);
  const std::vector<double> shares = parse_prevalence(metric.prevalence, curve.classes);
  const Grid<SparseConfusion>& confusion = curve.*source.confusion;
  const std::size_t classes = curve.classes.size();
  const Grid<double> scores = score_trials(confusion, classes, shares).*source.scores;

  Grid<Repeats> repeats({points.sizes.size(), points.series.size()});
  for (std::size_t size = 0; size < points.sizes.size(); ++size) {
    for (std::size_t repeat = 0; repeat < confusion.shape[1]; ++repeat) {
      const std::vector<Weight> tested = tested_rows(confusion(size, repeat), classes);
      for (std::size_t series = 0; series < points.series.size(); ++series) {
        Repeats& cell = repeats(size, series);
        cell.scores.push_back(scores(size, repeat, series));
        if (series >= classes) continue;
        cell.train_counts.push_back(curve.training_counts(size, repeat, series));
        cell.test_counts.push_back(tested[series]);
      }
    }
  }
  collect(repeats, points);
  points.held_out.assign(points.series.size(), 0);
  if (curve.fixed_test_rows > 0) {
    std::ranges::copy(tested_rows(curve.confusion(0, 0), classes), points.held_out.begin());
  }
  points.confused_with = find_confusions(curve, source, shares);
  points.confused_with.resize(points.series.size());
  return points;
}

}  // namespace leanset
