#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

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
  Grid<Weight> Curve::* confusion;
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
      throw UsageError(
          fmt::format(OPTION("prevalence") " {}: expected CLASS=SHARE, as Normal=99%", item));
    }
    const std::size_t named =
        require_name(classes, item.substr(0, equals), OPTION("prevalence"), "class");
    if (!std::isnan(shares[named])) {
      throw UsageError(
          fmt::format(OPTION("prevalence") " {}: the class has a share already", item));
    }
    shares[named] = parse_share(item.substr(equals + 1), OPTION("prevalence"));
    sum += shares[named];
  }
  constexpr double rounding = 1e-9;
  const bool all_named = items.size() == classes.size();
  if (all_named ? std::abs(sum - 1) > rounding : sum > 1 - rounding) {
    throw UsageError(fmt::format(
        OPTION("prevalence") " {}: the shares add up to {:g}%, and must {}", fmt::join(items, ","),
        100 * sum, all_named ? "make 100%" : "leave some for the other classes"));
  }
  return shares;
}

double row_total(std::span<const Weight> confusion, std::size_t classes, std::size_t actual) {
  const auto row = confusion.subspan(actual * classes, classes);
  return static_cast<double>(std::reduce(row.begin(), row.end()));
}

std::vector<double> reweight(std::span<const Weight> confusion, std::span<const double> shares) {
  std::vector<double> weighted(confusion.begin(), confusion.end());
  const std::size_t classes = shares.size();
  double other_share = 1;
  double other_rows = 0;
  for (std::size_t actual = 0; actual < classes; ++actual) {
    if (std::isnan(shares[actual])) {
      other_rows += row_total(confusion, classes, actual);
    } else {
      other_share -= shares[actual];
    }
  }
  for (std::size_t actual = 0; actual < classes; ++actual) {
    const double rows = row_total(confusion, classes, actual);
    if (rows == 0) continue;
    const double weight =
        std::isnan(shares[actual]) ? other_share / other_rows : shares[actual] / rows;
    for (double& cell : std::span(weighted).subspan(actual * classes, classes)) cell *= weight;
  }
  return weighted;
}

/// For each class, the one that it shares most errors with at the largest size. Precision suffers
/// only from false alarms, and recall only from misses.
std::vector<std::string> find_confusions(const Curve& curve, const MetricSource& source,
                                         std::span<const double> shares) {
  const Grid<Weight>& confusion = curve.*source.confusion;
  const std::size_t classes = curve.classes.size();
  Grid<double> errors({classes, classes});
  for (std::size_t repeat = 0; repeat < confusion.shape[1]; ++repeat) {
    const auto cells = reweight(confusion.slice(curve.sizes.size() - 1, repeat), shares);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const std::size_t actual = cell / classes;
      const std::size_t predicted = cell % classes;
      if (actual == predicted) continue;
      if (source.scores != &TrialScores::precision) errors(actual, predicted) += cells[cell];
      if (source.scores != &TrialScores::recall) errors(predicted, actual) += cells[cell];
    }
  }
  std::vector<std::string> others(classes);
  for (std::size_t own = 0; own < classes; ++own) {
    const auto row = errors.slice(own);
    const auto worst = std::ranges::max_element(row);
    if (*worst > 0) others[own] = curve.classes[worst - row.begin()];
  }
  return others;
}

}  // namespace

std::string metric_title(const Metric& metric) {
  return source_of(metric).title;
}

TrialScores score_trials(const Grid<Weight>& confusion, std::span<const double> shares) {
  const std::size_t series = confusion.shape[2] + series_names({}).size();
  const Grid<double> empty({confusion.shape[0], confusion.shape[1], series});
  TrialScores all{empty, empty, empty};
  for (std::size_t size = 0; size < confusion.shape[0]; ++size) {
    for (std::size_t repeat = 0; repeat < confusion.shape[1]; ++repeat) {
      const auto cells = confusion.slice(size, repeat);
      const Scores scores = shares.empty() ? score(cells) : score(reweight(cells, shares));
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
  const Grid<Weight>& confusion = curve.*source.confusion;
  const Grid<double> scores = score_trials(confusion, shares).*source.scores;
  const std::size_t classes = curve.classes.size();

  Grid<Repeats> repeats({points.sizes.size(), points.series.size()});
  for (std::size_t size = 0; size < points.sizes.size(); ++size) {
    for (std::size_t repeat = 0; repeat < confusion.shape[1]; ++repeat) {
      for (std::size_t series = 0; series < points.series.size(); ++series) {
        Repeats& cell = repeats(size, series);
        cell.scores.push_back(scores(size, repeat, series));
        if (series >= classes) continue;
        cell.train_counts.push_back(curve.training_counts(size, repeat, series));
        cell.test_counts.push_back(row_total(confusion.slice(size, repeat), classes, series));
      }
    }
  }
  collect(repeats, points);
  points.held_out.assign(points.series.size(), 0);
  for (std::size_t own = 0; own < classes && curve.fixed_test_rows > 0; ++own) {
    points.held_out[own] = row_total(curve.confusion.slice(0, 0), classes, own);
  }
  points.confused_with = find_confusions(curve, source, shares);
  points.confused_with.resize(points.series.size());
  return points;
}

}  // namespace leanset
