// The one list of the parts of Results, and all that goes through it. See part.hpp.

#include <map>

#include "archive/layout.hpp"
#include "base/option_name.hpp"
#include "results/alerts/alerts.hpp"
#include "results/audit/audit.hpp"
#include "results/batch/batch.hpp"
#include "results/comparison/comparison.hpp"
#include "results/curve/curve.hpp"
#include "results/data/data.hpp"
#include "results/evaluation/evaluation.hpp"
#include "results/figures.hpp"
#include "results/forecast/forecast.hpp"
#include "results/ranking/ranking.hpp"
#include "results/reduction/reduction.hpp"
#include "results/replay/replay.hpp"
#include "results/row_search/row_search.hpp"
#include "results/run/run.hpp"
#include "results/search/search.hpp"
#include "results/tree.hpp"

namespace leanset {
namespace {

struct Section {
  /// Its place in the summary.
  int place = 0;
  void (*summarise)(const Results& results, Summary& summary) = nullptr;
};

struct Part {
  void (*lay_out)(const ArchiveLayout& root, Results& results);
  Section section;
  std::vector<Drawing> drawings;
};

/// In the order of the archive. A part that is being loaded can see those above it.
std::vector<Part> all_parts() {
  return {
      {lay_out_provenance, {5, summarise_format_1}},
      {lay_out_data, {10, summarise_data}, {{50, draw_classes}}},
      {lay_out_leaks, {12, summarise_leaks}},
      {lay_out_test_data},
      {lay_out_unseen_labels, {15, summarise_unseen_labels}},
      {lay_out_failures, {8, summarise_failures}},
      {lay_out_inspection, {20, summarise_inspection}},
      {lay_out_audit, {20, summarise_audit}, {{20, draw_audit}}},
      {lay_out_row_findings},
      {lay_out_protocol, {110, summarise_protocol}},
      {lay_out_curve, {100, summarise_curve}, {{70, draw_final_confusion}}},
      {lay_out_analysis, {120, summarise_analysis}, {{10, nullptr, draw_curves}}},
      {lay_out_replay, {120, summarise_replay}, {{10, draw_replay}}},
      {lay_out_overlap, {}, {{80, draw_overlap}}},
      {lay_out_search, {50, summarise_search}, {{30, draw_frontier}}},
      {lay_out_row_search, {50, summarise_row_search}, {{30, draw_row_search}}},
      {lay_out_ranking, {40, summarise_ranking}, {{60, draw_ranking}}},
      {lay_out_reduction, {60, summarise_reduction}, {{50, draw_reduced_rows}}},
      {lay_out_assessment, {70, summarise_assessment}, {{70, draw_assessment}}},
      {lay_out_evaluations, {80, summarise_evaluations}, {{70, draw_evaluations}}},
      {lay_out_comparison,
       {90, summarise_comparison},
       {{20, nullptr, draw_outcomes}, {40, draw_volumes}}},
      {lay_out_batch, {130, summarise_batch}},
      {lay_out_alerts, {140, summarise_alerts}},
      {lay_out_timing, {30, summarise_timing}},
  };
}

}  // namespace

Group to_tree(const Results& results) {
  Group root{.name = results.path};
  // Storing only reads the results.
  auto& stored = const_cast<Results&>(results);
  for (const Part& part : all_parts()) part.lay_out(ArchiveLayout::to(root), stored);
  return root;
}

Results from_tree(const Group& root) {
  Results results;
  results.path = root.name;
  for (const Part& part : all_parts()) part.lay_out(ArchiveLayout::from(root), results);
  return results;
}

Summary summarise(const Results& results, const OptionSpelling& spelling) {
  std::multimap<int, Section> by_place;
  for (const Part& part : all_parts()) {
    if (part.section.summarise) by_place.emplace(part.section.place, part.section);
  }
  Summary summary;
  for (const auto& [place, section] : by_place) section.summarise(results, summary);
  for (auto* items : {&summary.answers, &summary.caveats, &summary.items}) {
    for (Summary::Item& item : *items) item.text = spell_options(item.text, spelling);
  }
  return summary;
}

std::vector<Drawing> all_drawings() {
  std::vector<Drawing> drawings;
  for (const Part& part : all_parts()) {
    drawings.insert(drawings.end(), part.drawings.begin(), part.drawings.end());
  }
  return drawings;
}

}  // namespace leanset
