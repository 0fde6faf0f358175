// One classifier gets a table of its weakest classes, and several get a row each.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "report/text.hpp"
#include "results/evaluation/evaluation.hpp"

namespace leanset {
namespace {

constexpr std::size_t most_classes_shown = 10;
constexpr std::size_t name_width = 28;
/// With fewer test rows, one row moves a class's recall by over 0.05.
constexpr Weight few_test_rows = 20;

double macro_f(const Evaluation& evaluation) {
  return score(evaluation.confusion.values).macro_f();
}

std::string at_fpr(const OperatingPoint& point) {
  return fmt::format("at {} FPR", format_rate(point.fpr));
}

std::string commonest_mistake(const Evaluation& evaluation, std::size_t label) {
  if (evaluation.training_counts[label] == 0) return "(not in training)";
  const auto given = evaluation.confusion.slice(label);
  std::vector<Weight> errors(given.begin(), given.end());
  errors[label] = 0;
  const auto most = std::ranges::max_element(errors);
  return *most == 0 ? "" : shorten(evaluation.classes[most - errors.begin()], name_width);
}

TextTable weakest_classes(const Evaluation& evaluation, std::span<const std::size_t> labels) {
  const Scores scores = score(evaluation.confusion.values);
  const auto& point = evaluation.operating_point;
  TextTable table{{"class", "test rows", "F1", "recall"}};
  if (point) table.header.push_back("alerts " + at_fpr(*point));
  table.header.emplace_back("mistaken for");
  for (const std::size_t label : labels) {
    auto& row = table.rows.emplace_back();
    row = {evaluation.classes[label], format_count(tested_rows(evaluation, label)),
           format_fixed(scores.f_measure[label]), format_fixed(scores.recall[label])};
    if (point) row.push_back(format_percent(alert_share(evaluation, label)));
    row.push_back(commonest_mistake(evaluation, label));
  }
  return table;
}

TextTable classifier_table(const Evaluations& evaluations) {
  const Evaluation& first = evaluations.front();
  TextTable table{{"classifier", "macro-F1", "accuracy"}};
  if (first.has_normal_class) table.header.insert(table.header.end(), {"recall", "FPR"});
  if (first.operating_point) table.header.push_back("recall " + at_fpr(*first.operating_point));
  table.header.insert(table.header.end(), {"worst class", "its F1"});
  for (const Evaluation& evaluation : evaluations) {
    const Scores scores = score(evaluation.confusion.values);
    auto& row = table.rows.emplace_back();
    row = {evaluation.classifier, format_fixed(scores.macro_f()),
           format_percent(scores.accuracy())};
    if (first.has_normal_class) {
      const Detection detection =
          score_detection(evaluation.confusion.values, evaluation.normal_classes());
      row.push_back(format_percent(detection.recall));
      row.push_back(format_percent(detection.false_positive_rate));
    }
    if (first.operating_point) row.push_back(format_percent(recall_at_fpr(evaluation)));
    const WorstClass worst = worst_class(evaluation.classes, evaluation.confusion.values);
    row.insert(row.end(), {worst.name, format_fixed(worst.f1)});
  }
  return table;
}

std::string describe_alarms(const Evaluation& evaluation) {
  if (!evaluation.has_normal_class || evaluation.classes.empty()) return "";
  const Weight normal = normal_test_rows(evaluation);
  if (normal == 0) return " No test row is normal, so its false alarms are not known.";
  const auto false_alarms = [](Weight count, double rate) {
    return fmt::format("{} ({} FPR)", format_count(count, "false alarm", "false alarms"),
                       format_percent(rate));
  };
  const Detection detection =
      score_detection(evaluation.confusion.values, evaluation.normal_classes());
  Weight passed = 0;
  for (std::size_t label = 0; label < evaluation.normal_classes(); ++label) {
    passed += sum_of_normal(evaluation, evaluation.confusion.slice(label));
  }
  const std::string cost =
      fmt::format("{} in {}", false_alarms(normal - passed, detection.false_positive_rate),
                  format_count(normal, "normal row", "normal rows"));
  if (std::isnan(detection.recall)) return fmt::format(" It raises {}.", cost);
  std::string text = fmt::format(" It catches {} of the attack rows, with {}.",
                                 format_percent(detection.recall), cost);
  if (const auto& point = evaluation.operating_point) {
    text += fmt::format(
        " Held to {} FPR, its recall is {}, with {}.", format_rate(point->fpr),
        format_percent(recall_at_fpr(evaluation)),
        false_alarms(sum_of_normal(evaluation, point->alerts), achieved_fpr(evaluation)));
  }
  return text;
}

std::string test_rows_in_words(const Evaluation& evaluation) {
  const std::vector<Weight>& cells = evaluation.confusion.values;
  return format_count(std::reduce(cells.begin(), cells.end()), "test row", "test rows");
}

void answer_one(const Evaluation& evaluation, Summary& summary) {
  const Scores scores = score(evaluation.confusion.values);
  summary.answer(fmt::format("On {}, {} has macro-F1 {} and accuracy {}.{}",
                             test_rows_in_words(evaluation), evaluation.classifier,
                             format_fixed(scores.macro_f()), format_percent(scores.accuracy()),
                             describe_alarms(evaluation)));
  const std::vector<std::size_t> labels = classes_worst_first(evaluation.confusion.values);
  const std::size_t shown = std::min(labels.size(), most_classes_shown);
  summary.answer(weakest_classes(evaluation, std::span(labels).first(shown)));
  if (shown == labels.size()) return;
  // The bound is rounded down, so that it is true as printed.
  const double least = std::floor(scores.f_measure[labels[shown]] * 1000) / 1000;
  summary.answer(fmt::format("These are the worst of {} classes. The others have F1 {}{}.",
                             format_count(std::ssize(labels)), format_fixed(least),
                             least < 1 ? " or more" : ""));
}

void warn_of_tied_scores(const Evaluations& evaluations, Summary& summary) {
  std::vector<std::string> tied;
  for (const Evaluation& evaluation : evaluations) {
    if (has_tied_scores(evaluation)) tied.push_back(evaluation.classifier);
  }
  if (tied.empty()) return;
  summary.caveat(fmt::format(
      "With {}, too many normal rows have the highest attack score for any alert at that rate.",
      format_list(tied)));
}

void warn_of_few_test_rows(const Evaluation& evaluation, Summary& summary) {
  std::vector<std::string> few;
  for (const std::size_t label : classes_worst_first(evaluation.confusion.values)) {
    if (tested_rows(evaluation, label) >= few_test_rows) continue;
    few.push_back(shorten(evaluation.classes[label], name_width));
  }
  if (few.empty()) return;
  summary.caveat(fmt::format("With under {} test rows, the F1 is rough for {}.", few_test_rows,
                             format_list(few, 4)));
}

void warn_of_duplicates(const Evaluation& evaluation, Summary& summary) {
  const auto total = [](const Grid<Weight>& confusion) {
    return static_cast<double>(std::reduce(confusion.values.begin(), confusion.values.end()));
  };
  const double share = 1 - total(evaluation.novel_confusion) / total(evaluation.confusion);
  if (!(share >= 0.01)) return;
  std::string text =
      fmt::format("{} of the test rows have a duplicate in training.", format_percent(share, 1));
  if (share < 1) {
    text += fmt::format(" On the others, {} has macro-F1 {}.", evaluation.classifier,
                        format_fixed(score(evaluation.novel_confusion.values).macro_f()));
  }
  summary.caveat(std::move(text));
}

}  // namespace

std::vector<std::size_t> classes_worst_first(std::span<const Weight> confusion) {
  const std::vector<double> f1 = score(confusion).f_measure;
  const std::size_t classes = f1.size() - series_names({}).size();
  const std::vector<Weight> tested = tested_rows(to_sparse(confusion), classes);
  std::vector<std::size_t> labels;
  for (std::size_t label = 0; label < classes; ++label) {
    if (tested[label] > 0) labels.push_back(label);
  }
  std::ranges::stable_sort(labels, {},
                           [&](std::size_t label) { return std::pair(f1[label], -tested[label]); });
  return labels;
}

WorstClass worst_class(const std::vector<std::string>& classes, std::span<const Weight> confusion) {
  const std::vector<std::size_t> labels = classes_worst_first(confusion);
  if (labels.empty()) return {"-", NAN};
  return {shorten(classes[labels.front()], name_width), score(confusion).f_measure[labels.front()]};
}

void answer_evaluations(const Evaluations& evaluations, Summary& summary) {
  const Evaluation& best = *std::ranges::max_element(evaluations, {}, macro_f);
  if (evaluations.size() == 1) {
    answer_one(best, summary);
  } else {
    summary.answer(fmt::format("On {}, {} has the highest macro-F1.{}", test_rows_in_words(best),
                               best.classifier, describe_alarms(best)));
    summary.answer(classifier_table(evaluations));
  }
  warn_of_few_normal_rows(best, summary);
  warn_of_tied_scores(evaluations, summary);
  warn_of_duplicates(best, summary);
  warn_of_few_test_rows(best, summary);
}

}  // namespace leanset
