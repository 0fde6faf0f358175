#include "archive/results.hpp"

#include <algorithm>

#include "archive/parts.hpp"

namespace leanset {
namespace {

void lay_out(const ArchiveLayout& root, Provenance& provenance) {
  root.attribute("program_version", provenance.program_version);
  root.attribute("seed", provenance.seed);
  root.attribute("ranks", provenance.ranks);
  root.attribute("job", provenance.job);
  if (root.has("forecast_job", !provenance.forecast_job.empty())) {
    root.attribute("forecast_job", provenance.forecast_job);
  }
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

template <class Part>
Part& part_of(Results& results) {
  const Part* part = results.find<Part>();
  return part ? const_cast<Part&>(*part) : results.add(Part());
}

/// Returns the group, whether or not it is there.
template <class Part>
ArchiveLayout optional_part(const ArchiveLayout& root, std::string_view name, Results& results) {
  ArchiveLayout group = root.group(name);
  if (group.exists(results.find<Part>())) lay_out(group, part_of<Part>(results));
  return group;
}

void lay_out_analysis(const ArchiveLayout& root, Results& results) {
  const ArchiveLayout points = root.group("points");
  if (!points.exists(results.find<Analysis>())) return;
  Analysis& parts = part_of<Analysis>(results);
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
  if (!root.group("evaluation").exists(results.find<Evaluations>() || results.find<Assessment>()))
    return;
  if (!results.find<ReductionRecord>()) {
    by_classifier("evaluation", part_of<Evaluations>(results));
    return;
  }
  Assessment& assessment = part_of<Assessment>(results);
  by_classifier("evaluation", assessment.reduced);
  const auto beside_the_reduced = [&](std::string_view name, std::vector<Evaluation>& others) {
    const ArchiveLayout group = by_classifier(name, others);
    group.require(std::ranges::equal(others, assessment.reduced, {}, &Evaluation::classes,
                                     &Evaluation::classes));
  };
  beside_the_reduced("baseline", assessment.baseline);
  beside_the_reduced("random_sample", assessment.random_sample);
}

void lay_out(const ArchiveLayout& root, Results& results) {
  lay_out(root, results.provenance);
  const ArchiveLayout data = optional_part<DataSummary>(root, "data", results);
  optional_part<TestDataSummary>(root, "test_data", results);
  optional_part<Inspection>(root, "inspection", results);
  optional_part<Protocol>(root, "protocol", results);
  optional_part<Curve>(root, "curve", results);
  lay_out_analysis(root, results);
  optional_part<Overlap>(root, "overlap", results);
  optional_part<Search>(root, "search", results);
  optional_part<Ranking>(root, "ranking", results);
  optional_part<ReductionRecord>(root, "reduction", results);
  lay_out_evaluations(root, results);
  optional_part<Comparison>(root, "comparison", results);
  optional_part<Timing>(root, "timing", results);

  data.require(results.find<DataSummary>() ||
               !(results.find<Inspection>() || results.find<ReductionRecord>()));
  if (results.find<DataSummary>() && results.find<Inspection>()) {
    data.require(results.find<DataSummary>()->features.size() ==
                 results.find<Inspection>()->features.size());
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
  Results results;
  results.path = root.name;
  lay_out(ArchiveLayout::from(root), results);
  return results;
}

}  // namespace leanset
