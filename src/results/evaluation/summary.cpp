#include "results/evaluation/evaluation.hpp"

#include <fmt/format.h>

#include <numeric>

#include "classify/metrics.hpp"
#include "report/text.hpp"

namespace leanset {
namespace {

constexpr std::size_t most_classes_in_matrix = 8;

Weight total(std::span<const Weight> cells) {
  return std::reduce(cells.begin(), cells.end());
}

TextTable confusion_table(const Evaluation& evaluation) {
  TextTable table{{"actual \\ predicted"}};
  for (std::size_t actual = 0; actual < evaluation.classes.size(); ++actual) {
    table.header.push_back(shorten(evaluation.classes[actual], 12));
    auto& row = table.rows.emplace_back(1, evaluation.classes[actual]);
    for (const Weight cell : evaluation.confusion.slice(actual)) row.push_back(format_count(cell));
  }
  return table;
}

}  // namespace

Weight tested_rows(const Evaluation& evaluation, std::size_t label) {
  return total(evaluation.confusion.slice(label));
}

Weight normal_test_rows(const Evaluation& evaluation) {
  const std::size_t classes = evaluation.classes.size();
  return sum_of_normal(evaluation, tested_rows(to_sparse(evaluation.confusion.values), classes));
}

TextTable headline_table(const std::string& title) {
  return {{title, "accuracy", "macro-F1", "detection", "recall", "FPR", "training", "classifying"}};
}

void add_headlines(const std::string& name, const Evaluation& evaluation, TextTable& table) {
  const Scores scores = score(evaluation.confusion.values);
  const Detection detection =
      score_detection(evaluation.confusion.values, evaluation.normal_classes());
  table.rows.push_back({name, format_percent(scores.accuracy()), format_fixed(scores.macro_f()),
                        format_percent(detection.accuracy), format_percent(detection.recall),
                        format_percent(detection.false_positive_rate),
                        format_seconds(evaluation.training_seconds),
                        format_seconds(evaluation.classification_seconds)});
}

TextTable class_table(const Evaluation& evaluation) {
  const Scores scores = score(evaluation.confusion.values);
  const Scores novel = score(evaluation.novel_confusion.values);
  const bool has_repeats = evaluation.confusion != evaluation.novel_confusion;
  TextTable table{{evaluation.classifier, "test rows", "precision", "recall", "F1"}};
  if (has_repeats) table.header.emplace_back("F1, no duplicate");
  const auto& point = evaluation.operating_point;
  if (point) table.header.push_back(fmt::format("alerts at {} FPR", format_rate(point->fpr)));
  const std::vector<std::string> series = series_names(evaluation.classes);
  for (std::size_t i = 0; i < series.size(); ++i) {
    const bool is_class = i < evaluation.classes.size();
    table.rows.push_back({series[i], is_class ? format_count(tested_rows(evaluation, i)) : "",
                          format_fixed(scores.precision[i]), format_fixed(scores.recall[i]),
                          format_fixed(scores.f_measure[i])});
    if (has_repeats) table.rows.back().push_back(format_fixed(novel.f_measure[i]));
    if (point)
      table.rows.back().push_back(is_class ? format_percent(alert_share(evaluation, i)) : "");
  }
  return table;
}

void name_untested_classes(const std::vector<std::string>& classes,
                           std::span<const Weight> confusion, Summary& summary) {
  std::vector<std::string> untested;
  for (std::size_t label = 0; label < classes.size(); ++label) {
    const auto row = confusion.subspan(label * classes.size(), classes.size());
    if (total(row) == 0) untested.push_back(shorten(classes[label], 28));
  }
  if (untested.empty()) return;
  summary.caveat(
      fmt::format("Never tested, and so left out of the averages: {}.", format_list(untested, 5)));
}

void describe_test_rows(const Evaluation& evaluation, Summary& summary) {
  const Weight rows = total(evaluation.confusion.values);
  const Weight novel = total(evaluation.novel_confusion.values);
  if (novel < rows) {
    summary.paragraph(fmt::format("{} of the {} have no duplicate in training.",
                                  format_count(novel),
                                  format_count(rows, "test row", "test rows")));
  }
  name_untested_classes(evaluation.classes, evaluation.confusion.values, summary);
  std::vector<std::string> unseen;
  Weight unseen_rows = 0;
  for (std::size_t label = 0; label < evaluation.classes.size(); ++label) {
    const Weight tested = tested_rows(evaluation, label);
    if (evaluation.training_counts[label] > 0 || tested == 0) continue;
    unseen.push_back(evaluation.classes[label]);
    unseen_rows += tested;
  }
  if (!unseen.empty()) {
    summary.paragraph(fmt::format("Found only in the test rows, and counted as errors ({}): {}.",
                                  format_count(unseen_rows, "row", "rows"), format_list(unseen)));
  }
}

void summarise_evaluations(const Results& results, Summary& summary) {
  if (!results.find<Evaluations>()) return;
  const Evaluations& evaluations = results.get<Evaluations>();
  if (evaluations.empty()) return;
  answer_evaluations(evaluations, summary);
  summary.heading("Evaluation");
  describe_test_rows(evaluations.front(), summary);
  TextTable headlines = headline_table("classifier");
  for (const Evaluation& evaluation : evaluations) {
    summary.table(class_table(evaluation));
    if (const auto& point = evaluation.operating_point) {
      summary.paragraph(
          fmt::format("A row raises an alert if its attack score is above {}.", point->threshold));
    }
    if (evaluation.classes.size() <= most_classes_in_matrix) {
      summary.table(confusion_table(evaluation));
    }
    add_headlines(evaluation.classifier, evaluation, headlines);
  }
  summary.table(std::move(headlines));
}

}  // namespace leanset
