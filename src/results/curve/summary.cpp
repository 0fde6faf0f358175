#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "curve/plan.hpp"
#include "leanset/curve.hpp"
#include "report/text.hpp"
#include "results/curve/curve.hpp"
#include "results/evaluation/evaluation.hpp"
#include "results/forecast/scores.hpp"

namespace leanset {
namespace {

void add_column_at_largest(const Points& points, TextTable& table) {
  table.header.push_back(points.metric);
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    table.rows[series].push_back(format_fixed(points.mean(points.sizes.size() - 1, series)));
  }
}

void summarise_novel(const TextTable& all, const TextTable& novel, Summary& summary) {
  TextTable differing{.header = novel.header};
  for (std::size_t series = 0; series < novel.rows.size(); ++series) {
    if (novel.rows[series] != all.rows[series]) differing.rows.push_back(novel.rows[series]);
  }
  if (differing.rows.empty()) return;
  summary.paragraph("F1 on the test rows without a duplicate in training:");
  summary.table(differing);
}

void warn_of_memorising(const Points& all, const Points& novel, Summary& summary) {
  const std::size_t largest = all.sizes.size() - 1;
  const std::size_t macro = all.series.size() - 2;
  if (std::isnan(all.mean(largest, macro))) return;
  if (std::isnan(novel.mean(largest, macro))) {
    summary.caveat(
        "At the largest size every test row is a copy of a training row, so the scores tell "
        "nothing about new rows.");
  } else if (novel.mean(largest, macro) < all.mean(largest, macro) - 0.02) {
    summary.caveat(fmt::format(
        "Copies of training rows flatter the scores: at the largest size, macro-F1 is {} with them "
        "and {} without.",
        format_fixed(all.mean(largest, macro)), format_fixed(novel.mean(largest, macro))));
  }
}

void check_normal_rows(const Curve& curve, const Points& points, const std::string& fpr,
                       Summary& summary) {
  double rows = 0;
  for (std::size_t normal = 0; normal < curve.normal_classes; ++normal) {
    rows += rows_in_one_test(points, normal, curve.sizes.size() - 1);
  }
  warn_of_few_normal_rows(std::llround(rows), fpr_of({.fpr = fpr}), " at the largest size",
                          summary);
}

void summarise_later(const LaterTraffic& later, const Points& random_split, Summary& summary) {
  const Points points = curve_points(later.trials, {});
  const std::int64_t size = points.sizes.front();
  summary.paragraph(fmt::format(
      "F1 on each class's latest {} of rows by '{}', after training on {} of the earlier rows. "
      "Beside it is the curve's F1 at that size.",
      default_holdout, later.time_column, format_count(size)));
  TextTable table{.header = {"class", "later rows", "random split", "later traffic"}};
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    const std::vector<Point> curve = points_up_to(random_split, series, random_split.sizes.back());
    table.rows.push_back({points.series[series],
                          is_average(points, series) ? "" : format_rounded(points.held_out[series]),
                          format_fixed(score_at(curve, static_cast<double>(size))),
                          format_fixed(points.mean(0, series))});
  }
  summary.table(table);
}

std::string repeats_text(const Curve& curve) {
  std::size_t fewest = curve.repeats();
  for (std::size_t size = 0; size < curve.sizes.size(); ++size)
    fewest = std::min(fewest, curve.repeats_at(size));
  const std::string most = format_count(curve.repeats(), "repeat", "repeats");
  return fewest == curve.repeats() ? most : fmt::format("{} to {}", fewest, most);
}

}  // namespace

void summarise_curve(const Results& results, Summary& summary) {
  if (!results.find<Curve>()) return;
  const Curve& curve = results.get<Curve>();
  const Points points = curve_points(curve, {});
  summary.heading("Learning curve");
  summary.paragraph(fmt::format(
      "{}: the mean of {} at {}, up to {} ({}){}. Precision and recall are those at that size.",
      score_in_words(points), repeats_text(curve),
      format_count(curve.sizes.size(), "training size", "training sizes"),
      size_in_words(points, curve.sizes.back()), relative_size(points, curve.sizes.back()),
      curve.grown_class.empty() ? "" : ", with the other classes held fixed"));

  const TextTable f_measures = score_table(points);
  TextTable table = f_measures;
  for (const Measure measure : {Measure::precision, Measure::recall}) {
    add_column_at_largest(curve_points(curve, {measure}), table);
  }
  summary.table(table);
  const std::string untested = untested_text(points);
  if (!untested.empty()) summary.paragraph(untested);
  if (curve.duplicates == Duplicates::keep) {
    const Points novel = curve_points(curve, {Measure::novel_f});
    summarise_novel(f_measures, score_table(novel), summary);
    warn_of_memorising(points, novel, summary);
  }
  if (const auto* later = results.find<LaterTraffic>()) summarise_later(*later, points, summary);
  if (const auto* analysis = results.find<Analysis>(); analysis && !analysis->points.fpr.empty())
    check_normal_rows(curve, points, analysis->points.fpr, summary);
  if (const auto* budget = results.find<LabelBudget>();
      budget && budget->metric.measure == Measure::recall_at_fpr)
    check_normal_rows(curve, points, plan_points(curve, budget->metric).fpr, summary);
}

}  // namespace leanset
