#include "archive/metrics.hpp"
#include "archive/parts.hpp"

namespace leanset {

void lay_out(const ArchiveLayout& group, Evaluation& evaluation) {
  group.attribute("has_normal_class", evaluation.has_normal_class);
  group.attribute("training_seconds", evaluation.training_seconds);
  group.attribute("classification_seconds", evaluation.classification_seconds);
  group.axis(axis::classes, evaluation.classes);
  group.array("training_counts", {axis::classes}, evaluation.training_counts);
  lay_out_confusions(group, {}, evaluation);
  if (!group.storing()) return;

  const auto store_metrics = [&](const std::string& prefix, const Grid<Weight>& confusion) {
    store_scores(group, prefix, {}, evaluation.classes, score(confusion.values));
    for (auto [name, value] : headlines(confusion.values, evaluation.has_normal_class)) {
      group.attribute(prefix + name, value);
    }
  };
  store_metrics("", evaluation.confusion);
  store_metrics(novel_prefix, evaluation.novel_confusion);
}

}  // namespace leanset
