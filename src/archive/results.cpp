#include "leanset/archive/results.hpp"

#include <algorithm>

#include "archive/parts.hpp"

namespace leanset {
namespace {

void lay_out(const ArchiveLayout& root, Provenance& provenance) {
  root.attribute("program_version", provenance.program_version);
  root.attribute("seed", provenance.seed);
  root.attribute("ranks", provenance.ranks);
  root.attribute("job", provenance.job);
}

void lay_out(const ArchiveLayout& group, Timing& timing) {
  group.axis(axis::phases, timing.phases);
  if (!group.storing()) timing.seconds.resize(timing.phases.size());
  for (std::size_t phase = 0; phase < timing.phases.size(); ++phase) {
    group.attribute(timing.phases[phase], timing.seconds[phase]);
  }
  group.array("busy_seconds", {axis::phases}, timing.busy_seconds);
  group.array("imbalance", {axis::phases}, timing.imbalance);
  group.array("peak_memory", {axis::phases}, timing.peak_memory);
  group.array("bytes_sent", {axis::phases}, timing.bytes_sent);
}

/// Returns the group, whether or not it is there.
template <class Part>
ArchiveLayout optional_part(const ArchiveLayout& root, std::string_view name,
                            std::optional<Part>& part) {
  ArchiveLayout group = root.group(name);
  if (group.exists(part.has_value())) lay_out(group, part ? *part : part.emplace());
  return group;
}

void lay_out_analysis(const ArchiveLayout& root, std::optional<Analysis>& analysis) {
  const ArchiveLayout points = root.group("points");
  if (!points.exists(analysis.has_value())) return;
  Analysis& parts = analysis ? *analysis : analysis.emplace();
  lay_out(points, parts.points);

  const auto of_the_points = [&](const ArchiveLayout& group, auto& part, const auto& series) {
    lay_out(group, part);
    group.require(series == parts.points.series);
  };
  of_the_points(root.group("fit"), parts.fits, parts.fits.series);
  of_the_points(root.group("forecast"), parts.forecast, parts.forecast.asked.series);
  if (const auto group = root.group("backtest"); group.exists(!parts.backtest.cutoffs.empty())) {
    of_the_points(group, parts.backtest, parts.backtest.series);
  }
}

void lay_out_evaluations(const ArchiveLayout& root, Results& results) {
  const auto by_classifier = [&](std::string_view name, std::vector<Evaluation>& evaluations) {
    ArchiveLayout group = root.group(name);
    group.groups(evaluations, &Evaluation::classifier,
                 [](const ArchiveLayout& inner, Evaluation& one) { lay_out(inner, one); });
    return group;
  };
  by_classifier("evaluation", results.evaluations);
  if (!results.reduction) return;
  const auto beside_the_reduced = [&](std::string_view name, std::vector<Evaluation>& others) {
    const ArchiveLayout group = by_classifier(name, others);
    group.require(std::ranges::equal(others, results.evaluations, {}, &Evaluation::classes,
                                     &Evaluation::classes));
  };
  beside_the_reduced("baseline", results.baseline);
  beside_the_reduced("random_sample", results.random_sample);
}

void lay_out(const ArchiveLayout& root, Results& results) {
  lay_out(root, results.provenance);
  const ArchiveLayout data = optional_part(root, "data", results.data);
  optional_part(root, "test_data", results.test_data);
  optional_part(root, "inspection", results.inspection);
  optional_part(root, "protocol", results.protocol);
  optional_part(root, "curve", results.curve);
  lay_out_analysis(root, results.analysis);
  optional_part(root, "overlap", results.overlap);
  optional_part(root, "search", results.search);
  optional_part(root, "ranking", results.ranking);
  optional_part(root, "reduction", results.reduction);
  lay_out_evaluations(root, results);
  optional_part(root, "comparison", results.comparison);
  optional_part(root, "timing", results.timing);

  data.require(results.data || !(results.inspection || results.reduction));
  if (results.data && results.inspection) {
    data.require(results.data->features.size() == results.inspection->features.size());
  }
}

}  // namespace

Group to_tree(const Results& results) {
  Group root{.name = results.path};
  // Storing only reads the results.
  lay_out(ArchiveLayout::to(root), const_cast<Results&>(results));
  return root;
}

Results from_tree(const Group& root) {
  Results results{.path = root.name};
  lay_out(ArchiveLayout::from(root), results);
  return results;
}

}  // namespace leanset
