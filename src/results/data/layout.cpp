#include "archive/layout.hpp"
#include "results/data/data.hpp"
#include "results/data/random_test.hpp"

namespace leanset {
namespace {

void lay_out(const ArchiveLayout& group, DataSummary& data) {
  group.attribute("rows", data.rows);
  group.attribute("unlabelled_rows", data.unlabelled_rows);
  group.attribute("label", data.label);
  group.axis(axis::inputs, data.input_names);
  group.array("input_sizes", {axis::inputs}, data.input_sizes);
  group.array("input_checksums", {axis::inputs}, data.input_checksums);
  group.axis(axis::classes, data.classes);
  group.counts("class_counts", axis::classes, data.class_counts);
  group.axis(axis::features, data.features);
  group.axis(axis::left_out, data.left_out);
  group.array("left_out_reasons", {axis::left_out}, data.left_out_reasons);
  group.counts("infinite_cells", axis::features, data.infinite_cells);
  if (group.has("absurd_cells", !data.absurd_cells.empty())) {
    group.counts("absurd_cells", axis::features, data.absurd_cells);
    group.array("absurd_limits", {axis::features}, data.absurd_limits);
    group.attribute("untimed_rows", data.untimed_rows);
  }
  group.attribute("layout", data.layout);
  if (group.has("was_cut", true)) {
    group.attribute("was_cut", data.was_cut);
    group.attribute("time_column", data.time_column);
    group.attribute("random_rows", data.random_rows);
    group.attribute("picked_rows", data.picked_rows);
    group.attribute("tests_on_random_rows", data.tests_on_random_rows);
  }

  const ArchiveLayout reading = group.group("reading");
  reading.axis("columns", data.columns);
  reading.attribute("coarse_label", data.coarse_label);
  reading.attribute("encoding", data.encoding);
  reading.axis("missing_words", data.missing_words);
  reading.axis(axis::labels, data.class_mapping.labels);
  reading.array("label_classes", {axis::labels}, data.class_mapping.classes);
  reading.attribute("class_of_other_labels", data.class_mapping.others);
  if (!group.has("normal_classes", true)) return;
  group.attribute("normal_classes", data.normal_classes);
  group.require(data.normal_classes <= data.classes.size(), "normal_classes");
  reading.attribute("label_from_file", data.label_from_file);
  reading.axis("renamed", data.renamed);
}

void lay_out(const ArchiveLayout& group, RandomTest& test) {
  group.attribute("copies_left_out", test.copies_left_out);
  group.axis("untested_classes", test.untested_classes);
}

void lay_out(const ArchiveLayout& group, Inspection& inspection) {
  group.attribute("repeated_rows", inspection.repeated_rows);
  group.attribute("conflicting_rows", inspection.conflicting_rows);

  auto& features = inspection.features;
  group.column(axis::features, axis::features, features, &FeatureProfile::name);
  group.column("kinds", axis::features, features, &FeatureProfile::kind, feature_kind_names);
  group.column("distinct_values", axis::features, features, &FeatureProfile::distinct_values);
  group.column("missing_cells", axis::features, features, &FeatureProfile::missing_cells);
  group.require_counts("missing_cells", features, &FeatureProfile::missing_cells);
  group.column("minimum", axis::features, features, &FeatureProfile::minimum);
  group.column("maximum", axis::features, features, &FeatureProfile::maximum);
  group.column("accuracy_alone", axis::features, features, &FeatureProfile::accuracy_alone);
  group.column("gives_label_away", axis::features, features, &FeatureProfile::gives_label_away);
  if (group.has("gives_attacks_away", true)) {
    group.column("gives_attacks_away", axis::features, features,
                 &FeatureProfile::gives_attacks_away);
  }

  auto& classes = inspection.classes;
  group.column(axis::classes, axis::classes, classes, &ClassProfile::name);
  group.column("class_distinct_rows", axis::classes, classes, &ClassProfile::distinct_rows);
  group.column("class_conflicting_rows", axis::classes, classes, &ClassProfile::conflicting_rows);
}

}  // namespace

void lay_out_data(const ArchiveLayout& root, Results& results) {
  lay_out_part<DataSummary>(root.group("data"), results, lay_out);
  lay_out_part<RandomTest>(root.group("random_test"), results, lay_out);
}

void lay_out_test_data(const ArchiveLayout& root, Results& results) {
  const ArchiveLayout group = root.group("test_data");
  if (DataSummary* data = part_in<TestDataSummary>(group, results)) lay_out(group, *data);
}

void lay_out_inspection(const ArchiveLayout& root, Results& results) {
  lay_out_part<Inspection>(root.group("inspection"), results, lay_out);
  const auto* inspection = results.find<Inspection>();
  const auto* data = results.find<DataSummary>();
  root.require(!inspection || (data && data->features.size() == inspection->features.size()),
               "data");
}

}  // namespace leanset
