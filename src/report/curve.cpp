#include "leanset/archive/curve.hpp"

#include <fmt/format.h>

#include "leanset/report/text.hpp"
#include "report/scores.hpp"
#include "report/sections.hpp"

namespace leanset {
namespace {

void add_column_at_largest(const Points& points, TextTable& table) {
  table.header.push_back(points.metric);
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    table.rows[series].push_back(format_fixed(points.mean(points.sizes.size() - 1, series)));
  }
}

void summarise_novel(const Curve& curve, const TextTable& all, Summary& summary) {
  const TextTable novel = score_table(curve_points(curve, {.name = "novel-f"}));
  TextTable differing{.header = novel.header};
  for (std::size_t series = 0; series < novel.rows.size(); ++series) {
    if (novel.rows[series] != all.rows[series]) differing.rows.push_back(novel.rows[series]);
  }
  if (differing.rows.empty()) return;
  summary.paragraph("F-measure on novel test rows, which have no identical training row:");
  summary.table(differing);
}

}  // namespace

void summarise_curve(const Group& archive, Summary& summary) {
  const auto curve = load<Curve>(archive);
  const Points points = curve_points(curve, {});
  summary.heading("Learning curve");
  summary.paragraph(fmt::format(
      "{}: the mean of {} at {}, up to {} ({}){}. Precision and recall are those at that size.",
      score_in_words(points), format_count(curve.confusion.shape[1], "repeat", "repeats"),
      format_count(curve.sizes.size(), "training size", "training sizes"),
      size_in_words(points, curve.sizes.back()), relative_size(points, curve.sizes.back()),
      curve.grown_class.empty() ? "" : ", with the other classes held fixed"));

  const TextTable f_measures = score_table(points);
  TextTable table = f_measures;
  for (const char* metric : {"precision", "recall"}) {
    add_column_at_largest(curve_points(curve, {.name = metric}), table);
  }
  summary.table(table);
  summarise_novel(curve, f_measures, summary);
}

}  // namespace leanset
