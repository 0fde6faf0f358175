#include <fmt/format.h>

#include <cmath>

#include "classify/metrics.hpp"
#include "report/text.hpp"
#include "results/comparison/comparison.hpp"
#include "results/evaluation/evaluation.hpp"

namespace leanset {
namespace {

TextTable sizes_table(const Comparison& comparison) {
  TextTable table{{"training set", "rows", "features", "reduction time"}};
  for (const Configuration& row : comparison.configurations) {
    table.rows.push_back(
        {row.name, format_count(row.rows), format_count(row.features),
         row.method == ReductionMethod::none ? "-" : format_seconds(row.reduction_seconds)});
  }
  return table;
}

TextTable quality_table(const Comparison& comparison, std::size_t classifier) {
  TextTable table{{comparison.classifiers[classifier], "accuracy"}};
  if (comparison.has_normal_class) table.header.insert(table.header.end(), {"recall", "FPR"});
  table.header.insert(table.header.end(), {"macro-F1", "training", "classifying"});
  for (std::size_t i = 0; i < comparison.configurations.size(); ++i) {
    const auto confusion = comparison.dense_confusion(i, classifier);
    const Scores scores = score(confusion);
    auto& row = table.rows.emplace_back();
    row = {comparison.configurations[i].name, format_percent(scores.accuracy())};
    if (comparison.has_normal_class) {
      const Detection detection = score_detection(confusion, comparison.normal_classes());
      row.push_back(format_percent(detection.recall));
      row.push_back(format_percent(detection.false_positive_rate));
    }
    row.push_back(format_fixed(scores.macro_f()));
    row.push_back(format_seconds(comparison.training_seconds(i, classifier)));
    row.push_back(format_seconds(comparison.classification_seconds(i, classifier)));
  }
  return table;
}

TextTable volumes_table(const Comparison& comparison) {
  TextTable table{{"rows"}};
  table.header.insert(table.header.end(), comparison.timed.begin(), comparison.timed.end());
  for (std::size_t i = 0; i < comparison.volumes.size(); ++i) {
    auto& row = table.rows.emplace_back(1, format_count(comparison.volumes[i]));
    for (const double seconds : comparison.volume_seconds.slice(i)) {
      row.push_back(format_seconds(seconds));
    }
  }
  return table;
}

std::string verdict(const Comparison& comparison, std::size_t classifier) {
  const auto macro_f = [&](std::size_t i) {
    return score(comparison.dense_confusion(i, classifier)).macro_f();
  };
  std::size_t best = 1;
  for (std::size_t i = 2; i < comparison.configurations.size(); ++i) {
    if (macro_f(i) > macro_f(best)) best = i;
  }
  const auto outcome = [&](std::size_t i) {
    const Detection detection =
        score_detection(comparison.dense_confusion(i, classifier), comparison.normal_classes());
    const double fpr = detection.false_positive_rate;
    return fmt::format("{} from {}{}", format_fixed(macro_f(i)),
                       format_count(comparison.configurations[i].rows, "row", "rows"),
                       std::isnan(fpr) ? "" : " at " + format_percent(fpr) + " FPR");
  };
  return fmt::format("With {}, the reduced set with the highest macro-F1 is '{}': {}, against {}.",
                     comparison.classifiers[classifier], comparison.configurations[best].name,
                     outcome(best), outcome(0));
}

/// For the first classifier, which the search serves.
TextTable answer_table(const Comparison& comparison) {
  TextTable table{{comparison.classifiers.front() + " trained on", "rows", "features", "macro-F1"}};
  if (comparison.has_normal_class) table.header.emplace_back("FPR");
  table.header.insert(table.header.end(), {"worst class", "its F1"});
  for (std::size_t i = 0; i < comparison.configurations.size(); ++i) {
    const Configuration& configuration = comparison.configurations[i];
    const auto confusion = comparison.dense_confusion(i, 0);
    auto& row = table.rows.emplace_back();
    row = {configuration.name, format_count(configuration.rows),
           format_count(configuration.features), format_fixed(score(confusion).macro_f())};
    if (comparison.has_normal_class) {
      row.push_back(format_percent(
          score_detection(confusion, comparison.normal_classes()).false_positive_rate));
    }
    const WorstClass worst = worst_class(comparison.classes, confusion);
    row.insert(row.end(), {worst.name, format_fixed(worst.f1)});
  }
  return table;
}

}  // namespace

void summarise_comparison(const Results& results, Summary& summary) {
  if (!results.find<Comparison>()) return;
  const Comparison& comparison = results.get<Comparison>();
  summary.answer(answer_table(comparison));
  summary.heading("Comparison");
  summary.table(sizes_table(comparison));
  name_untested_classes(comparison.classes, comparison.dense_confusion(0, 0), summary);
  for (std::size_t classifier = 0; classifier < comparison.classifiers.size(); ++classifier) {
    summary.table(quality_table(comparison, classifier));
    if (comparison.configurations.size() > 1) summary.answer(verdict(comparison, classifier));
  }
  if (!comparison.volumes.empty()) {
    summary.heading("Reduction time by volume");
    summary.table(volumes_table(comparison));
  }
}

}  // namespace leanset
