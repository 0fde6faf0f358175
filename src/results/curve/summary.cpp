#include <fmt/format.h>

#include "base/option_name.hpp"
#include "leanset/curve.hpp"
#include "report/text.hpp"
#include "results/curve/curve.hpp"
#include "results/forecast/scores.hpp"

namespace leanset {
namespace {

void add_column_at_largest(const Points& points, TextTable& table) {
  table.header.push_back(points.metric);
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    table.rows[series].push_back(format_fixed(points.mean(points.sizes.size() - 1, series)));
  }
}

void summarise_novel(const Curve& curve, const TextTable& all, Summary& summary) {
  const TextTable novel = score_table(curve_points(curve, {Measure::novel_f}));
  TextTable differing{.header = novel.header};
  for (std::size_t series = 0; series < novel.rows.size(); ++series) {
    if (novel.rows[series] != all.rows[series]) differing.rows.push_back(novel.rows[series]);
  }
  if (differing.rows.empty()) return;
  summary.paragraph("F1 on the test rows without a duplicate in training:");
  summary.table(differing);
}

std::string test_rows_text(const Protocol& protocol, Weight fixed, const DataSummary* test_data) {
  if (fixed == 0) return "Each trial is tested on all the rows that it did not draw.";
  const std::string opening =
      "Every trial is tested on the same " + format_count(fixed, "row", "rows");
  if (test_data)
    return fmt::format("{}, from {}.", opening, format_list(test_data->input_names, 3));
  std::string which = "a random share of each class";
  if (!protocol.order_by.empty()) {
    which = fmt::format("each class's later rows by '{}'", protocol.order_by);
  }
  if (!protocol.group_by.empty()) which = fmt::format("unseen groups of '{}'", protocol.group_by);
  return fmt::format(
      "{}, which are held out ({} asked for): {}. Sizes and the column 'rows' count only the "
      "other, training rows.",
      opening, protocol.holdout, which);
}

}  // namespace

void summarise_curve(const Results& results, Summary& summary) {
  if (!results.find<Curve>()) return;
  const Curve& curve = results.get<Curve>();
  const Points points = curve_points(curve, {});
  summary.heading("Learning curve");
  summary.paragraph(fmt::format(
      "{}: the mean of {} at {}, up to {} ({}){}. Precision and recall are those at that size.",
      score_in_words(points), format_count(curve.repeats(), "repeat", "repeats"),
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
  summarise_novel(curve, f_measures, summary);
}

void summarise_protocol(const Results& results, Summary& summary) {
  if (!results.find<Protocol>() || !results.find<Curve>()) return;
  const Protocol& protocol = results.get<Protocol>();
  const Curve& curve = results.get<Curve>();
  std::string text =
      test_rows_text(protocol, curve.fixed_test_rows, results.find<TestDataSummary>());
  if (protocol.sampling == Sampling::stratified) {
    text += " Samples are stratified: each has the classes in their proportions.";
  }
  if (protocol.rebalance != Rebalance::none) {
    text += fmt::format(" Training samples are rebalanced by {}sampling; the test rows are not.",
                        rebalance_names[static_cast<int>(protocol.rebalance)]);
  }
  summary.paragraph(text);
  if (protocol.cuts_from_whole_table) {
    summary.answer(fmt::format(
        "Warning: with {} whole, the cuts were learnt from all the rows that samples are drawn "
        "from, with their labels. They saw {}, so these scores and forecasts may be too high.",
        option_name("discretize"),
        curve.fixed_test_rows == 0 ? "the test rows" : "more rows than a size counts"));
  }
}

}  // namespace leanset
