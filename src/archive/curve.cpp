#include <algorithm>
#include <functional>

#include "archive/metrics.hpp"
#include "archive/parts.hpp"

namespace leanset {

void lay_out_sizes(const ArchiveLayout& group, std::vector<std::int64_t>& sizes) {
  group.axis(axis::sizes, sizes);
  const bool rise = std::ranges::adjacent_find(sizes, std::greater_equal()) == sizes.end();
  group.require(!sizes.empty() && sizes.front() > 0 && rise, axis::sizes);
}

void lay_out(const ArchiveLayout& group, Curve& curve) {
  group.attribute("classifier", curve.classifier);
  group.attribute("grown_class", curve.grown_class);
  group.attribute("fixed_test_rows", curve.fixed_test_rows);
  group.attribute("trials_key", curve.trials_key);
  lay_out_sizes(group, curve.sizes);
  group.axis(axis::classes, curve.classes);
  group.array("available", {axis::classes}, curve.available);
  group.array("training_counts", {axis::sizes, axis::repeat, axis::classes}, curve.training_counts);
  const ArchiveLayout::Axes trials = {axis::sizes, axis::repeat};
  lay_out_confusions(group, trials, curve);
  group.require(curve.repeats() > 0, axis::repeat);
  if (!group.storing()) return;
  store_scores(group, "", trials, curve.classes, score_trials(curve.confusion));
  store_scores(group, novel_prefix, trials, curve.classes, score_trials(curve.novel_confusion));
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

}  // namespace leanset
