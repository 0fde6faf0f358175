#include "leanset/archive/run.hpp"

namespace leanset {

void lay_out(const ArchiveLayout& root, Provenance& provenance) {
  root.attribute("program_version", provenance.program_version);
  root.attribute("seed", provenance.seed);
  root.attribute("ranks", provenance.ranks);
  root.attribute("job", provenance.job);
}

void lay_out(const ArchiveLayout& root, DataSummary& data) {
  lay_out_data(root.group("data"), data);
}

void lay_out_data(const ArchiveLayout& group, DataSummary& data) {
  group.attribute("rows", data.rows);
  group.attribute("unlabelled_rows", data.unlabelled_rows);
  group.attribute("label", data.label);
  group.axis("inputs", data.input_names);
  group.array("input_sizes", {"inputs"}, data.input_sizes);
  group.array("input_checksums", {"inputs"}, data.input_checksums);
  group.axis("classes", data.classes);
  group.array("class_counts", {"classes"}, data.class_counts);
  group.axis("features", data.features);
  group.axis("left_out", data.left_out);
  group.array("left_out_reasons", {"left_out"}, data.left_out_reasons);
  group.array("infinite_cells", {"features"}, data.infinite_cells);
  group.attribute("layout", data.layout);

  const ArchiveLayout reading = group.group("reading");
  reading.axis("columns", data.columns);
  reading.attribute("coarse_label", data.coarse_label);
  reading.attribute("encoding", data.encoding);
  reading.axis("missing_words", data.missing_words);
  reading.axis("labels", data.class_mapping.labels);
  reading.array("label_classes", {"labels"}, data.class_mapping.classes);
  reading.attribute("class_of_other_labels", data.class_mapping.others);
}

void lay_out(const ArchiveLayout& root, Timing& timing) {
  const ArchiveLayout group = root.group("timing");
  group.axis("phases", timing.phases);
  if (!root.storing()) timing.seconds.resize(timing.phases.size());
  for (std::size_t phase = 0; phase < timing.phases.size(); ++phase) {
    group.attribute(timing.phases[phase], timing.seconds[phase]);
  }
  group.array("busy_seconds", {"phases"}, timing.busy_seconds);
  group.array("imbalance", {"phases"}, timing.imbalance);
  group.array("peak_memory", {"phases"}, timing.peak_memory);
  group.array("bytes_sent", {"phases"}, timing.bytes_sent);
}

}  // namespace leanset
