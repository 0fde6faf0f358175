#include <cmath>

#include "archive/layout.hpp"
#include "leanset/reduce.hpp"
#include "results/evaluation/evaluation.hpp"
#include "results/evaluation/metrics.hpp"

namespace leanset {
namespace {

/// At the operating point. A normal class has none.
std::vector<double> class_recalls(const Evaluation& evaluation) {
  std::vector<double> recalls(evaluation.classes.size(), NAN);
  for (std::size_t label = evaluation.normal_classes(); label < recalls.size(); ++label) {
    recalls[label] = alert_share(evaluation, label);
  }
  return recalls;
}

void lay_out(const ArchiveLayout& group, Evaluation& evaluation) {
  group.attribute("training_seconds", evaluation.training_seconds);
  group.attribute("classification_seconds", evaluation.classification_seconds);
  group.axis(axis::classes, evaluation.classes);
  lay_out_normal_classes(group, evaluation);
  group.array("training_counts", {axis::classes}, evaluation.training_counts);
  lay_out_confusions(group, {}, evaluation);
  if (auto& point = evaluation.operating_point; group.has("alerts", point.has_value())) {
    if (!point) point.emplace();
    group.attribute("fpr", point->fpr);
    group.attribute("threshold", point->threshold);
    group.counts("alerts", axis::classes, point->alerts);
    group.derived_attribute("recall_at_fpr", [&] { return recall_at_fpr(evaluation); });
    group.derived_attribute("achieved_fpr", [&] { return achieved_fpr(evaluation); });
    group.derived("class_recall_at_fpr", {axis::classes},
                  [&] { return class_recalls(evaluation); });
  }
  if (!group.storing()) return;

  const auto store_metrics = [&](const std::string& prefix, const Grid<Weight>& confusion) {
    store_scores(group, prefix, {}, evaluation.classes, score(confusion.values));
    for (auto [name, value] : headlines(confusion.values, evaluation.normal_classes())) {
      group.attribute(prefix + name, value);
    }
  };
  store_metrics("", evaluation.confusion);
  store_metrics(novel_prefix, evaluation.novel_confusion);
}

}  // namespace

void lay_out_by_classifier(const ArchiveLayout& group, Evaluations& evaluations) {
  group.groups(evaluations, &Evaluation::classifier, lay_out);
  group.require(!evaluations.empty());
}

void lay_out_evaluations(const ArchiveLayout& root, Results& results) {
  // A reduction's assessment keeps its own evaluations in the same group.
  if (results.find<Assessment>()) {
    if (results.find<Evaluations>())
      throw Error("results cannot store both an Assessment and Evaluations");
    return;
  }
  lay_out_part<Evaluations>(root.group("evaluation"), results, lay_out_by_classifier);
}

}  // namespace leanset
