#include <algorithm>

#include "archive/layout.hpp"
#include "curve/measure.hpp"
#include "fit/points.hpp"
#include "results/curve/curve.hpp"
#include "results/evaluation/metrics.hpp"
#include "results/forecast/forecast.hpp"

namespace leanset {
namespace {

void lay_out(const ArchiveLayout& group, Curve& curve) {
  group.attribute("classifier", curve.classifier);
  group.attribute("grown_class", curve.grown_class);
  group.attribute("fixed_test_rows", curve.fixed_test_rows);
  group.attribute("trials_key", curve.trials_key);
  lay_out_sizes(group, curve.sizes);
  group.axis(axis::classes, curve.classes);
  group.counts("available", axis::classes, curve.available);
  group.require(std::ranges::any_of(curve.available, [](Weight rows) { return rows > 0; }),
                "available");
  group.array("training_counts", {axis::sizes, axis::repeat, axis::classes}, curve.training_counts);
  const ArchiveLayout::Axes trials = {axis::sizes, axis::repeat};
  lay_out_confusions(group, trials, curve);
  // A checkpoint is saved often, and goes without the scores.
  if (!group.storing() || !is_complete(curve)) return;
  const std::size_t classes = curve.classes.size();
  store_scores(group, "", trials, curve.classes, score_trials(curve.confusion, classes));
  store_scores(group, novel_prefix, trials, curve.classes,
               score_trials(curve.novel_confusion, classes));
}

void lay_out(const ArchiveLayout& group, Protocol& protocol) {
  group.attribute("holdout", protocol.holdout);
  group.attribute("order_by", protocol.order_by);
  group.attribute("group_by", protocol.group_by);
  group.attribute("sampling", protocol.sampling, sampling_names);
  group.attribute("rebalance", protocol.rebalance, rebalance_names);
  group.attribute("discretize", protocol.cuts_from_whole_table, cut_source_names);
}

void lay_out(const ArchiveLayout& group, Overlap& overlap) {
  group.axis(axis::classes, overlap.classes);
  group.axis(axis::features, overlap.features);
  group.array("values", {axis::row, axis::features}, overlap.values);
  group.array("labels", {axis::row}, overlap.labels);
  const auto is_side = [](int label) { return label == 0 || label == 1; };
  group.require(overlap.classes.size() == 2 && std::ranges::all_of(overlap.labels, is_side),
                "labels");
}

}  // namespace

void lay_out_curve(const ArchiveLayout& root, Results& results) {
  lay_out_part<Curve>(root.group("curve"), results, lay_out);
}

void lay_out_protocol(const ArchiveLayout& root, Results& results) {
  lay_out_part<Protocol>(root.group("protocol"), results, lay_out);
}

void lay_out_overlap(const ArchiveLayout& root, Results& results) {
  lay_out_part<Overlap>(root.group("overlap"), results, lay_out);
}

}  // namespace leanset
