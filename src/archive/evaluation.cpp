#include "leanset/archive/evaluation.hpp"

#include "leanset/classify/metrics.hpp"

namespace leanset {
namespace {

void store_metrics(const ArchiveLayout& group, const std::string& prefix,
                   const Grid<Weight>& confusion, bool has_normal_class) {
  Scores scores = score(confusion.values);
  group.array(prefix + "precision", {"series"}, scores.precision);
  group.array(prefix + "recall", {"series"}, scores.recall);
  group.array(prefix + "f_measure", {"series"}, scores.f_measure);
  group.derived_attribute(prefix + "accuracy", [&] { return scores.accuracy(); });
  group.derived_attribute(prefix + "macro_f", [&] { return scores.macro_f(); });
  Detection detection = score_detection(confusion.values, has_normal_class);
  group.attribute(prefix + "detection_accuracy", detection.accuracy);
  group.attribute(prefix + "detection_recall", detection.recall);
  group.attribute(prefix + "false_positive_rate", detection.false_positive_rate);
}

void lay_out_evaluation(const ArchiveLayout& group, Evaluation& evaluation) {
  group.attribute("has_normal_class", evaluation.has_normal_class);
  group.attribute("training_seconds", evaluation.training_seconds);
  group.attribute("classification_seconds", evaluation.classification_seconds);
  group.axis("classes", evaluation.classes);
  group.derived_axis("actual", [&] { return evaluation.classes; });
  group.derived_axis("predicted", [&] { return evaluation.classes; });
  group.derived_axis("series", [&] { return series_names(evaluation.classes); });
  group.array("training_counts", {"classes"}, evaluation.training_counts);
  group.array("confusion", {"actual", "predicted"}, evaluation.confusion);
  group.array("novel_confusion", {"actual", "predicted"}, evaluation.novel_confusion);
  const std::size_t classes = evaluation.classes.size();
  group.require(classes > 0 && evaluation.confusion.shape == std::vector{classes, classes},
                "confusion");
  if (!group.storing()) return;
  store_metrics(group, "", evaluation.confusion, evaluation.has_normal_class);
  store_metrics(group, "novel_", evaluation.novel_confusion, evaluation.has_normal_class);
}

}  // namespace

void lay_out_evaluations(const ArchiveLayout& group, std::vector<Evaluation>& evaluations) {
  group.groups(evaluations, &Evaluation::classifier, lay_out_evaluation);
}

void lay_out(const ArchiveLayout& root, Evaluations& evaluations) {
  lay_out_evaluations(root.group("evaluation"), evaluations.each);
}

}  // namespace leanset
