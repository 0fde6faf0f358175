#include <array>
#include <map>
#include <string_view>

#include "archive/layout.hpp"
#include "results/comparison/comparison.hpp"
#include "results/evaluation/metrics.hpp"

namespace leanset {
namespace {

constexpr std::array<std::string_view, 5> method_words{"none", "hdr", "rival", "auto", "random"};

void store_headlines(const ArchiveLayout& group, const ArchiveLayout::Axes& axes,
                     const Comparison& comparison) {
  const std::vector<std::size_t>& shape = comparison.training_seconds.shape;
  std::map<std::string, Grid<double>> by_name;
  for (std::size_t configuration = 0; configuration < shape[0]; ++configuration) {
    for (std::size_t classifier = 0; classifier < shape[1]; ++classifier) {
      const auto confusion = comparison.dense_confusion(configuration, classifier);
      for (const auto& [name, value] : headlines(confusion, comparison.normal_classes())) {
        by_name.try_emplace(name, shape).first->second(configuration, classifier) = value;
      }
    }
  }
  for (auto& [name, values] : by_name) group.array(name, axes, values);
}

void lay_out(const ArchiveLayout& group, Comparison& comparison) {
  group.axis(axis::classes, comparison.classes);
  lay_out_normal_classes(group, comparison);
  group.axis(axis::classifiers, comparison.classifiers);

  auto& rows = comparison.configurations;
  group.column(axis::configurations, axis::configurations, rows, &Configuration::name);
  group.column("methods", axis::configurations, rows, &Configuration::method, method_words);
  group.column("bins", axis::configurations, rows, &Configuration::bins);
  group.column("rows", axis::configurations, rows, &Configuration::rows);
  group.column("features", axis::configurations, rows, &Configuration::features);
  group.column("reduction_seconds", axis::configurations, rows, &Configuration::reduction_seconds);

  group.derived_axis(axis::predicted, [&] { return comparison.classes; });
  group.confusions("confusion",
                   {axis::configurations, axis::classifiers, axis::classes, axis::predicted},
                   comparison.classes.size(), comparison.confusion);
  const ArchiveLayout::Axes axes = {axis::configurations, axis::classifiers};
  group.array("training_seconds", axes, comparison.training_seconds);
  group.array("classification_seconds", axes, comparison.classification_seconds);
  if (group.storing()) store_headlines(group, axes, comparison);
  group.array("one_r", {axis::feature}, comparison.one_r);

  if (group.has(axis::volumes, !comparison.volumes.empty())) {
    group.axis(axis::volumes, comparison.volumes);
    group.axis(axis::timed, comparison.timed);
    group.array("volume_seconds", {axis::volumes, axis::timed}, comparison.volume_seconds);
  }
}

}  // namespace

void lay_out_comparison(const ArchiveLayout& root, Results& results) {
  lay_out_part<Comparison>(root.group("comparison"), results, lay_out);
}

}  // namespace leanset
