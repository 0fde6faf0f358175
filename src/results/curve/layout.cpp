#include <algorithm>
#include <functional>
#include <utility>

#include "archive/layout.hpp"
#include "curve/plan.hpp"
#include "fit/points.hpp"
#include "results/curve/curve.hpp"
#include "results/evaluation/metrics.hpp"
#include "results/forecast/forecast.hpp"

namespace leanset {
namespace {

constexpr const char* fpr_axis = "fpr";

void lay_out_planned_repeats(const ArchiveLayout& group, Curve& curve) {
  if (!group.has("planned_repeats", !curve.planned_repeats.empty())) return;
  group.array("planned_repeats", {axis::sizes}, curve.planned_repeats);
  const auto fits = [&](std::int64_t repeats) {
    return repeats > 0 && std::cmp_less_equal(repeats, curve.repeats());
  };
  group.require(std::ranges::all_of(curve.planned_repeats, fits), "planned_repeats");
}

void lay_out_alerts(const ArchiveLayout& group, Curve& curve) {
  if (!group.has("alerts", !curve.fprs.empty())) return;
  group.axis(fpr_axis, curve.fprs);
  group.array("alerts", {axis::sizes, axis::repeat, fpr_axis, axis::classes}, curve.alerts);
  group.require_counts("alerts", curve.alerts.values, std::identity());
  if (!group.has("normal_classes", true)) return;
  group.attribute("normal_classes", curve.normal_classes);
  group.require(curve.normal_classes >= 1 && curve.normal_classes <= curve.classes.size(),
                "normal_classes");
}

void lay_out_sample(const ArchiveLayout& group, Curve& curve) {
  if (!group.has("pool_rows", curve.pool_rows > 0)) return;
  group.attribute("pool_rows", curve.pool_rows);
  group.require(curve.pool_rows > 0, "pool_rows");
  if (group.has("sampled", !curve.sampled.empty()))
    group.counts("sampled", axis::classes, curve.sampled);
  if (group.has("sampled_test", !curve.sampled_test.empty()))
    group.counts("sampled_test", axis::classes, curve.sampled_test);
}

void lay_out(const ArchiveLayout& group, Curve& curve) {
  group.attribute("classifier", curve.classifier);
  group.attribute("grown_class", curve.grown_class);
  group.attribute("fixed_test_rows", curve.fixed_test_rows);
  group.attribute("trials_key", curve.trials_key);
  if (group.has("duplicates", true))
    group.attribute("duplicates", curve.duplicates, duplicates_names);
  lay_out_sizes(group, curve.sizes);
  group.axis(axis::classes, curve.classes);
  group.counts("available", axis::classes, curve.available);
  group.require(std::ranges::any_of(curve.available, [](Weight rows) { return rows > 0; }),
                "available");
  group.array("training_counts", {axis::sizes, axis::repeat, axis::classes}, curve.training_counts);
  const ArchiveLayout::Axes trials = {axis::sizes, axis::repeat};
  lay_out_confusions(group, trials, curve);
  lay_out_planned_repeats(group, curve);
  lay_out_alerts(group, curve);
  lay_out_sample(group, curve);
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
  if (group.has("test_rows_left_out", true))
    group.attribute("test_rows_left_out", protocol.test_rows_left_out);
  if (group.has("test_rows_as_read", !protocol.test_rows_as_read.empty()))
    group.counts("test_rows_as_read", axis::classes, protocol.test_rows_as_read);
}

void lay_out(const ArchiveLayout& group, LaterTraffic& later) {
  group.attribute("time_column", later.time_column);
  lay_out(group, later.trials);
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

void lay_out_trials(const ArchiveLayout& group, Curve& curve) {
  lay_out(group, curve);
}

void lay_out_curve(const ArchiveLayout& root, Results& results) {
  lay_out_part<Curve>(root.group("curve"), results, lay_out);
  lay_out_part<LaterTraffic>(root.group("later"), results, lay_out);
  if (const auto* later = results.find<LaterTraffic>()) {
    const auto* curve = results.find<Curve>();
    root.require(curve && curve->classes == later->trials.classes &&
                     curve->fprs == later->trials.fprs && later->trials.sizes.size() == 1,
                 "later");
  }
}

void lay_out_protocol(const ArchiveLayout& root, Results& results) {
  lay_out_part<Protocol>(root.group("protocol"), results, lay_out);
}

void lay_out_overlap(const ArchiveLayout& root, Results& results) {
  lay_out_part<Overlap>(root.group("overlap"), results, lay_out);
}

}  // namespace leanset
