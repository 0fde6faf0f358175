#include "fit/curve_points.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/amount.hpp"
#include "base/names.hpp"
#include "base/option_name.hpp"
#include "classify/metrics.hpp"
#include "curve/plan.hpp"
#include "fit/alarm_noise.hpp"
#include "fit/collect.hpp"
#include "fit/points.hpp"
#include "fit/test_noise.hpp"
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
    {"recall-at-fpr", &Curve::confusion, &TrialScores::recall},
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
std::vector<std::string> find_confusions(const Curve& curve, const Grid<SparseConfusion>& matrices,
                                         const MetricSource& source,
                                         std::span<const double> shares) {
  const std::size_t classes = curve.classes.size();
  ByClassPair errors;
  for (const SparseConfusion& confusion : matrices.slice(curve.sizes.size() - 1)) {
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

/// A normal class has no recall at a false positive rate, and so no series.
std::size_t first_scored_class(const Curve& curve, const Metric& metric) {
  return metric.measure == Measure::recall_at_fpr ? curve.normal_classes : 0;
}

std::size_t require_fpr(const Curve& curve, const Metric& metric) {
  if (const auto rate = find_fpr(curve.fprs, fpr_of(metric))) return *rate;
  std::vector<std::string> kept;
  kept.reserve(curve.fprs.size());
  for (const double fpr : curve.fprs) kept.push_back(fmt::format("{:g}%", 100 * fpr));
  throw UsageError(fmt::format(
      "the trials counted {}; run `curve` again with {} recall-at-fpr {} {}",
      kept.empty() ? "no alerts" : fmt::format("alerts only at {}", fmt::join(kept, ", ")),
      option_name("metric"), option_name("fpr"), metric.fpr.empty() ? default_fpr : metric.fpr));
}

/// Each trial's attacks as a confusion matrix, in which a row that raises an alert counts as right
/// and any other as normal. A trial with no normal test row has no threshold, and so no matrix.
Grid<SparseConfusion> alerts_as_confusions(const Curve& curve, std::size_t rate) {
  Grid<SparseConfusion> matrices(curve.confusion.shape);
  for (std::size_t size = 0; size < curve.sizes.size(); ++size) {
    for (std::size_t repeat = 0; repeat < curve.repeats_at(size); ++repeat) {
      const std::vector<Weight> tested =
          tested_rows(curve.confusion(size, repeat), curve.classes.size());
      if (std::ranges::max(std::span(tested).first(curve.normal_classes)) == 0) continue;
      std::vector<ConfusionCell> cells;
      for (std::uint32_t attack = curve.normal_classes; attack < tested.size(); ++attack) {
        const Weight alerts = curve.alerts(size, repeat, rate, attack);
        if (alerts < tested[attack]) cells.push_back({attack, 0, tested[attack] - alerts});
        if (alerts > 0) cells.push_back({attack, attack, alerts});
      }
      matrices(size, repeat) = std::move(cells);
    }
  }
  return matrices;
}

Grid<SparseConfusion> matrices_of(const Curve& curve, const Metric& metric) {
  if (metric.measure != Measure::recall_at_fpr) return curve.*source_of(metric).confusion;
  return alerts_as_confusions(curve, require_fpr(curve, metric));
}

/// A trial's macro average leaves out a class that it does not test. That happens to the rarest
/// classes at the largest sizes, and would make the curve rise for no reason. So such a class
/// counts with its mean at that size, or at the last size that tested it.
void count_untested_classes(Grid<double>& scores, std::size_t classes) {
  const std::size_t macro = classes + 1;
  const std::size_t repeats = scores.shape[1];
  std::vector<double> means(classes, undefined);
  std::vector<double> values;
  for (std::size_t size = 0; size < scores.shape[0]; ++size) {
    for (std::size_t own = 0; own < classes; ++own) {
      values.clear();
      for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
        values.push_back(scores(size, repeat, own));
      }
      if (const double mean = defined_mean(values); !std::isnan(mean)) means[own] = mean;
    }
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
      if (std::isnan(scores(size, repeat, macro))) continue;
      values.clear();
      bool lacks_a_class = false;
      for (std::size_t own = 0; own < classes; ++own) {
        const double score = scores(size, repeat, own);
        values.push_back(std::isnan(score) ? means[own] : score);
        lacks_a_class = lacks_a_class || (std::isnan(score) && !std::isnan(means[own]));
      }
      if (lacks_a_class) scores(size, repeat, macro) = defined_mean(values);
    }
  }
}

/// Fills in the margins for false alarms, as the mean of each size's trials. They share one sample,
/// so more of them do not narrow it.
void add_alarm_margins(const Curve& curve, const Grid<SparseConfusion>& matrices, Measure measure,
                       std::span<const double> shares, Points& points) {
  const std::size_t classes = curve.classes.size();
  points.alarm_margin_below = points.alarm_margin_above = Grid<double>(points.mean.shape);
  for (std::size_t size = 0; size < curve.sizes.size(); ++size) {
    const std::size_t repeats = curve.repeats_at(size);
    for (const SparseConfusion& confusion : matrices.slice(size).first(repeats)) {
      const std::vector<double> weights = row_weights(confusion, classes, shares);
      double untested_weight = 0;
      for (std::size_t own = 0; own < classes; ++own) {
        const double tested = rows_tested(points, own, size);
        if (!(tested > 0)) continue;
        untested_weight =
            std::max(untested_weight, weights[own] * (points.test_count(size, own) / tested - 1));
      }
      const auto margins = false_alarm_margins(confusion, weights, untested_weight, measure);
      for (std::size_t own = 0; own < classes; ++own) {
        points.alarm_margin_below(size, own) += margins[own].below / repeats;
        points.alarm_margin_above(size, own) += margins[own].above / repeats;
      }
    }
  }
}

/// An average has the share of all the classes that it is taken over.
std::vector<double> unseen_shares(const UnseenLabels& labels, std::span<const std::string> classes,
                                  std::span<const Weight> test_rows) {
  std::map<std::string_view, Weight> unseen;
  for (const UnseenLabel& label : labels) unseen[label.class_name] += label.test_rows;
  const auto share = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  std::vector<double> shares;
  double all_unseen = 0;
  double all_rows = 0;
  for (std::size_t own = 0; own < classes.size(); ++own) {
    shares.push_back(share(unseen[classes[own]], test_rows[own]));
    all_unseen += unseen[classes[own]];
    all_rows += test_rows[own];
  }
  shares.insert(shares.end(), series_names({}).size(), share(all_unseen, all_rows));
  return shares;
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
  if (!curve.sampled.empty()) points.pool_rows = curve.pool_rows;
  points.counts_distinct_rows = curve.duplicates == Duplicates::once;
  if (metric.measure == Measure::recall_at_fpr) {
    points.fpr = metric.fpr.empty() ? default_fpr : metric.fpr;
    points.series.erase(points.series.begin(), points.series.begin() + curve.normal_classes);
    points.available.erase(points.available.begin(),
                           points.available.begin() + curve.normal_classes);
  }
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
  const Grid<SparseConfusion> confusion = matrices_of(curve, metric);
  const std::size_t first = first_scored_class(curve, metric);
  const std::size_t classes = curve.classes.size();
  Grid<double> scores = score_trials(confusion, classes, shares).*source.scores;
  count_untested_classes(scores, classes);

  Grid<Repeats> repeats({points.sizes.size(), points.series.size()});
  for (std::size_t size = 0; size < points.sizes.size(); ++size) {
    for (std::size_t repeat = 0; repeat < curve.repeats_at(size); ++repeat) {
      const std::vector<Weight> tested = tested_rows(confusion(size, repeat), classes);
      for (std::size_t series = first; series < scores.shape[2]; ++series) {
        Repeats& cell = repeats(size, series - first);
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
    const std::vector<Weight> tested = tested_rows(curve.confusion(0, 0), classes);
    std::ranges::copy(std::span(tested).subspan(first), points.held_out.begin());
  }
  const std::vector<Weight>& sampled =
      curve.fixed_test_rows > 0 ? curve.sampled_test : curve.sampled;
  if (!sampled.empty()) {
    points.sampled_test.assign(sampled.begin() + static_cast<std::ptrdiff_t>(first), sampled.end());
    points.sampled_test.resize(points.series.size(), undefined);
    if (source.scores != &TrialScores::recall) {
      add_alarm_margins(curve, confusion, metric.measure, shares, points);
    }
  }
  const std::vector<std::string> others = find_confusions(curve, confusion, source, shares);
  points.confused_with.assign(others.begin() + static_cast<std::ptrdiff_t>(first), others.end());
  points.confused_with.resize(points.series.size());
  return points;
}

Points curve_points(const Results& results, const Metric& metric) {
  const Curve& curve = results.get<Curve>();
  Points points = curve_points(curve, metric);
  if (const auto* later = results.find<LaterTraffic>()) {
    const Points own = curve_points(later->trials, metric);
    points.later = own.mean.values;
    for (std::size_t series = 0; series < own.sampled_test.size(); ++series) {
      points.later_upper.push_back(test_interval(own, series, 0).upper);
    }
    points.time_column = later->time_column;
  }
  const auto* unseen = results.find<UnseenLabels>();
  const auto* protocol = results.find<Protocol>();
  if (unseen && protocol && protocol->test_rows_as_read.size() == curve.classes.size()) {
    const std::size_t first = first_scored_class(curve, metric);
    points.unseen_share = unseen_shares(*unseen, std::span(curve.classes).subspan(first),
                                        std::span(protocol->test_rows_as_read).subspan(first));
  }
  return points;
}

void note_unused_fpr(const Metric& metric, const Monitor& monitor) {
  if (metric.fpr.empty() || metric.measure == Measure::recall_at_fpr) return;
  monitor.note(fmt::format("to forecast the recall at {} {}, add {} recall-at-fpr",
                           option_name("fpr"), metric.fpr, option_name("metric")));
}

}  // namespace leanset
