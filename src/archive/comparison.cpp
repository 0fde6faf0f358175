#include "leanset/archive/comparison.hpp"

#include <array>
#include <string_view>

#include "leanset/classify/metrics.hpp"

namespace leanset {
namespace {

constexpr std::array<std::string_view, 5> method_words{"none", "hdr", "rival", "auto", "random"};

void lay_out_metrics(const ArchiveLayout& group, const Comparison& comparison) {
  const auto metric = [&](std::string_view name, auto of_confusion) {
    group.derived(name, {"configurations", "classifiers"}, [&] {
      Grid<double> values(comparison.training_seconds.shape);
      for (std::size_t i = 0; i < values.shape[0]; ++i) {
        for (std::size_t j = 0; j < values.shape[1]; ++j) {
          values(i, j) = of_confusion(comparison.confusion.slice(i, j));
        }
      }
      return values;
    });
  };
  const auto detection = [&](std::string_view name, double Detection::* rate) {
    metric(name, [&](auto confusion) {
      return score_detection(confusion, comparison.has_normal_class).*rate;
    });
  };
  metric("accuracy", [](auto confusion) { return score(confusion).accuracy(); });
  metric("macro_f", [](auto confusion) { return score(confusion).macro_f(); });
  detection("detection_accuracy", &Detection::accuracy);
  detection("detection_recall", &Detection::recall);
  detection("false_positive_rate", &Detection::false_positive_rate);
}

}  // namespace

void lay_out(const ArchiveLayout& root, Comparison& comparison) {
  const ArchiveLayout group = root.group("comparison");
  group.attribute("has_normal_class", comparison.has_normal_class);
  group.axis("classes", comparison.classes);
  group.axis("classifiers", comparison.classifiers);

  auto& rows = comparison.configurations;
  group.column("configurations", "configurations", rows, &Configuration::name);
  group.column("methods", "configurations", rows, &Configuration::method, method_words);
  group.column("bins", "configurations", rows, &Configuration::bins);
  group.column("rows", "configurations", rows, &Configuration::rows);
  group.column("features", "configurations", rows, &Configuration::features);
  group.column("reduction_seconds", "configurations", rows, &Configuration::reduction_seconds);

  group.derived_axis("predicted", [&] { return comparison.classes; });
  group.array("confusion", {"configurations", "classifiers", "classes", "predicted"},
              comparison.confusion);
  group.require(comparison.confusion.shape[2] == comparison.confusion.shape[3], "confusion");
  group.array("training_seconds", {"configurations", "classifiers"}, comparison.training_seconds);
  group.array("classification_seconds", {"configurations", "classifiers"},
              comparison.classification_seconds);
  lay_out_metrics(group, comparison);
  group.array("one_r", {"feature"}, comparison.one_r);

  if (group.has("volumes", !comparison.volumes.empty())) {
    group.axis("volumes", comparison.volumes);
    group.axis("timed", comparison.timed);
    group.array("volume_seconds", {"volumes", "timed"}, comparison.volume_seconds);
  }
}

}  // namespace leanset
