#include "report/evaluation.hpp"

#include <fmt/format.h>

#include <numeric>

#include "leanset/archive/evaluation.hpp"
#include "leanset/classify/metrics.hpp"
#include "leanset/report/text.hpp"
#include "report/sections.hpp"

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

std::vector<std::string> headline_header() {
  return {"accuracy", "macro-F", "detection", "recall", "FPR", "training", "classifying"};
}

std::vector<std::string> headline_cells(const Evaluation& evaluation) {
  const Scores scores = score(evaluation.confusion.values);
  const Detection detection =
      score_detection(evaluation.confusion.values, evaluation.has_normal_class);
  return {format_percent(scores.accuracy()),
          format_fixed(scores.macro_f()),
          format_percent(detection.accuracy),
          format_percent(detection.recall),
          format_percent(detection.false_positive_rate),
          format_seconds(evaluation.training_seconds),
          format_seconds(evaluation.classification_seconds)};
}

TextTable class_table(const Evaluation& evaluation) {
  const Scores scores = score(evaluation.confusion.values);
  const Scores novel = score(evaluation.novel_confusion.values);
  const bool has_repeats = evaluation.confusion != evaluation.novel_confusion;
  TextTable table{{evaluation.classifier, "test rows", "precision", "recall", "F"}};
  if (has_repeats) table.header.emplace_back("F, novel rows");
  const std::vector<std::string> series = series_names(evaluation.classes);
  for (std::size_t i = 0; i < series.size(); ++i) {
    const bool is_class = i < evaluation.classes.size();
    table.rows.push_back({series[i],
                          is_class ? format_count(total(evaluation.confusion.slice(i))) : "",
                          format_fixed(scores.precision[i]), format_fixed(scores.recall[i]),
                          format_fixed(scores.f_measure[i])});
    if (has_repeats) table.rows.back().push_back(format_fixed(novel.f_measure[i]));
  }
  return table;
}

void describe_test_rows(const Evaluation& evaluation, Summary& summary) {
  const Weight rows = total(evaluation.confusion.values);
  const Weight novel = total(evaluation.novel_confusion.values);
  if (novel < rows) {
    summary.paragraph(fmt::format("{} of the {} are novel: no training row has the same features.",
                                  format_count(novel),
                                  format_count(rows, "test row", "test rows")));
  }
  std::vector<std::string> unseen;
  std::vector<std::string> untested;
  Weight unseen_rows = 0;
  for (std::size_t label = 0; label < evaluation.classes.size(); ++label) {
    const Weight tested = total(evaluation.confusion.slice(label));
    if (evaluation.training_counts[label] > 0 && tested == 0)
      untested.push_back(evaluation.classes[label]);
    if (evaluation.training_counts[label] > 0 || tested == 0) continue;
    unseen.push_back(evaluation.classes[label]);
    unseen_rows += tested;
  }
  if (!untested.empty()) {
    summary.paragraph(
        fmt::format("Never tested, and so left out of the averages: {}.", format_list(untested)));
  }
  if (!unseen.empty()) {
    summary.paragraph(fmt::format("Found only in the test rows, and counted as errors ({}): {}.",
                                  format_count(unseen_rows, "row", "rows"), format_list(unseen)));
  }
}

void summarise_evaluation(const Group& archive, Summary& summary) {
  // A reduction shows its evaluation beside its baseline.
  if (archive.find_group("baseline") != nullptr) return;
  const std::vector<Evaluation> evaluations = load<Evaluations>(archive).each;
  if (evaluations.empty()) return;
  summary.heading("Evaluation");
  describe_test_rows(evaluations.front(), summary);
  TextTable headlines{headline_header()};
  headlines.header.insert(headlines.header.begin(), "classifier");
  for (const Evaluation& evaluation : evaluations) {
    summary.table(class_table(evaluation));
    if (evaluation.classes.size() <= most_classes_in_matrix) {
      summary.table(confusion_table(evaluation));
    }
    auto& row = headlines.rows.emplace_back(headline_cells(evaluation));
    row.insert(row.begin(), evaluation.classifier);
  }
  summary.table(std::move(headlines));
}

}  // namespace leanset
