#include <algorithm>
#include <cmath>
#include <limits>

#include "archive/layout.hpp"
#include "leanset/inspect.hpp"
#include "results/evaluation/evaluation.hpp"
#include "results/reduction/losses.hpp"
#include "results/reduction/reduction.hpp"

namespace leanset {
namespace {

constexpr std::string_view nominal = feature_kind_names[static_cast<int>(FeatureKind::nominal)];

/// The kept features as arrays. The categorical ones' values lie end to end.
struct FeatureArrays {
  std::vector<std::string> names;
  std::vector<std::string> scales;
  /// Of bins or of values.
  std::vector<std::size_t> counts;
  Grid<double> centres;
  Grid<double> edges;
  std::vector<std::string> values;
};

FeatureArrays to_arrays(const std::vector<KeptFeature>& features) {
  std::size_t width = 1;
  for (const KeptFeature& feature : features) {
    if (feature.bins) width = std::max(width, feature.bins->centres.size());
  }
  const Grid<double> padding({features.size(), width}, std::numeric_limits<double>::quiet_NaN());
  FeatureArrays arrays{.centres = padding, .edges = padding};
  for (std::size_t at = 0; at < features.size(); ++at) {
    const auto& [name, bins, values] = features[at];
    arrays.names.push_back(name);
    arrays.scales.emplace_back(bins ? scale_names[static_cast<int>(bins->scale)] : nominal);
    arrays.counts.push_back(bins ? bins->centres.size() : values.size());
    arrays.values.insert(arrays.values.end(), values.begin(), values.end());
    if (!bins) continue;
    std::ranges::copy(bins->centres, arrays.centres.slice(at).begin());
    std::ranges::copy(bins->edges, arrays.edges.slice(at).begin());
  }
  return arrays;
}

std::vector<KeptFeature> from_arrays(const ArchiveLayout& group, const FeatureArrays& arrays) {
  group.require(!arrays.names.empty(), axis::features);
  std::vector<KeptFeature> features(arrays.names.size());
  std::span values(arrays.values);
  for (std::size_t at = 0; at < features.size(); ++at) {
    const std::size_t count = arrays.counts[at];
    features[at].name = arrays.names[at];
    if (arrays.scales[at] == nominal) {
      group.require(count <= values.size(), "value_counts");
      features[at].values.assign(values.begin(), values.begin() + count);
      values = values.subspan(count);
      continue;
    }
    const auto* scale = std::ranges::find(scale_names, arrays.scales[at]);
    group.require(scale != scale_names.end(), "scales");
    group.require(count <= arrays.centres.shape[1], "value_counts");
    const auto centres = arrays.centres.slice(at).first(count);
    const auto edges = arrays.edges.slice(at).first(count - (count > 0));
    group.require(std::ranges::is_sorted(edges) &&
                      std::ranges::all_of(edges, [](double edge) { return std::isfinite(edge); }),
                  "edges");
    features[at].bins = Bins{static_cast<Scale>(scale - scale_names.begin()),
                             {centres.begin(), centres.end()},
                             {edges.begin(), edges.end()}};
  }
  return features;
}

void lay_out_features(const ArchiveLayout& group, std::vector<KeptFeature>& features) {
  FeatureArrays arrays = to_arrays(features);
  group.axis(axis::features, arrays.names);
  group.array("scales", {axis::features}, arrays.scales);
  group.array("value_counts", {axis::features}, arrays.counts);
  group.array("centres", {axis::features, axis::bin}, arrays.centres);
  group.array("edges", {axis::features, axis::bin}, arrays.edges);
  group.array("values", {axis::value}, arrays.values);
  if (!group.storing()) features = from_arrays(group, arrays);
}

void lay_out_classes(const ArchiveLayout& group, std::vector<ClassRows>& classes) {
  const auto by_class = [&](std::string_view name, auto member) {
    group.column(name, axis::classes, classes, member);
  };
  by_class(axis::classes, &ClassRows::name);
  by_class("rows_before", &ClassRows::before);
  by_class("distinct_before", &ClassRows::distinct_before);
  by_class("rows_after", &ClassRows::after);
  by_class("conflicting_before", &ClassRows::conflicting_before);
  by_class("conflicting_after", &ClassRows::conflicting_after);
  group.require_counts("rows_before", classes, &ClassRows::before);
  group.require_counts("rows_after", classes, &ClassRows::after);
}

void lay_out(const ArchiveLayout& group, RowSelection& selection) {
  group.derived_attribute("rows", [&] { return std::ssize(selection.source_rows); });
  lay_out_classes(group, selection.classes);
  group.array("source_rows", {axis::row}, selection.source_rows);
}

void lay_out(const ArchiveLayout& group, ReductionRecord& record) {
  HdrOptions& options = record.options;
  group.attribute("k", options.bins);
  group.attribute("originals", options.originals);
  group.attribute("weighted", options.weights);
  group.attribute("sampled_rows", options.thinning.sample);
  group.attribute("condensed", options.thinning.condense);
  group.derived_attribute("rows", [&] { return record.rows_after(); });
  lay_out_features(group, record.features);
  lay_out_classes(group, record.classes);

  if (!group.has("codes", record.rows.has_value())) return;
  ReducedRows& rows = record.rows ? *record.rows : record.rows.emplace();
  group.array("codes", {axis::row, axis::features}, rows.codes);
  group.array("labels", {axis::row}, rows.labels);
  group.array("weights", {axis::row}, rows.weights);
}

}  // namespace

void lay_out_reduction(const ArchiveLayout& root, Results& results) {
  const ArchiveLayout group = root.group("reduction");
  const bool has_selection = results.find<RowSelection>() != nullptr;
  if (has_selection && results.find<ReductionRecord>()) {
    throw Error("results cannot store both a RowSelection and a ReductionRecord");
  }
  if (group.exists(has_selection) && group.has("source_rows", has_selection)) {
    lay_out_part<RowSelection>(group, results, lay_out);
  } else {
    lay_out_part<ReductionRecord>(group, results, lay_out);
  }
  root.require(!rows_by_class_in(results) || results.find<DataSummary>(), "data");
}

void lay_out_assessment(const ArchiveLayout& root, Results& results) {
  const ArchiveLayout random_sample = root.group("random_sample");
  Assessment* assessment = part_in<Assessment>(random_sample, results);
  if (!assessment) {
    random_sample.require(!root.group("baseline").exists(false));
    return;
  }
  lay_out_by_classifier(root.group("evaluation"), assessment->reduced);
  const auto beside_the_reduced = [&](const ArchiveLayout& group, Evaluations& others) {
    lay_out_by_classifier(group, others);
    group.require(std::ranges::equal(others, assessment->reduced, {}, &Evaluation::classes,
                                     &Evaluation::classes));
  };
  beside_the_reduced(root.group("baseline"), assessment->baseline);
  beside_the_reduced(random_sample, assessment->random_sample);
  const ArchiveLayout capped = root.group("capped_classes");
  if (capped.exists(!assessment->capped_classes.empty())) {
    beside_the_reduced(capped, assessment->capped_classes);
  }
  lay_out_losses(root.group("losses"), assessment->losses);
}

}  // namespace leanset
