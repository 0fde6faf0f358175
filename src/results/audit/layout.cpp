#include <array>

#include "archive/layout.hpp"
#include "results/audit/audit.hpp"

namespace leanset {
namespace {

void lay_out_classes(const ArchiveLayout& group, std::vector<ClassAudit>& classes) {
  const auto counts = [&](std::string_view name, std::int64_t ClassAudit::* member) {
    group.column(name, axis::classes, classes, member);
    group.require_counts(name, classes, member);
  };
  group.column(axis::classes, axis::classes, classes, &ClassAudit::name);
  counts("rows", &ClassAudit::rows);
  counts("distinct_rows", &ClassAudit::distinct_rows);
  counts("different_rows", &ClassAudit::different_rows);
  counts("conflicting_rows", &ClassAudit::conflicting_rows);
  counts("suspect_rows", &ClassAudit::suspect_rows);
  counts("ambiguous_rows", &ClassAudit::ambiguous_rows);
  group.column("f_measure", axis::classes, classes, &ClassAudit::f_measure);
}

void lay_out_rules(const ArchiveLayout& group, std::vector<GiveAway>& rules) {
  if (!group.exists(!rules.empty())) return;
  group.column("class", axis::row, rules, &GiveAway::class_name);
  group.column("feature", axis::row, rules, &GiveAway::feature);
  group.column("rule", axis::row, rules, &GiveAway::rule);
  group.column("f_measure", axis::row, rules, &GiveAway::f1);
}

void lay_out_markers(const ArchiveLayout& group, std::vector<MarkerValue>& markers) {
  if (!group.exists(!markers.empty())) return;
  group.column(axis::features, axis::features, markers, &MarkerValue::feature);
  group.column("value", axis::features, markers, &MarkerValue::value);
  group.column("normal_share", axis::features, markers, &MarkerValue::normal_share);
  group.column("attack_share", axis::features, markers, &MarkerValue::attack_share);
}

void lay_out_tests(const ArchiveLayout& group, Audit& audit) {
  if (!group.exists(!audit.tests.empty())) return;
  group.groups(audit.tests, &HarderTest::name, [&](const ArchiveLayout& own, HarderTest& test) {
    own.derived_axis(axis::classes, [&] {
      std::vector<std::string> names;
      names.reserve(audit.classes.size());
      for (const ClassAudit& one : audit.classes) names.push_back(one.name);
      return names;
    });
    own.axis("columns", test.columns);
    own.array("usual_f_measure", {axis::classes}, test.usual_f_measure);
    own.array("f_measure", {axis::classes}, test.f_measure);
    own.counts("test_rows", axis::classes, test.test_rows);
  });
  for (const HarderTest& test : audit.tests) {
    group.require(test.test_rows.size() == audit.classes.size());
  }
}

void lay_out_drift(const ArchiveLayout& group, Drift& drift) {
  group.attribute("rows", drift.rows);
  group.attribute("auc", drift.auc);
  group.attribute("is_found", drift.is_found);
  group.column(axis::features, axis::features, drift.features, &FeatureDrift::name);
  group.column("distance", axis::features, drift.features, &FeatureDrift::distance);
  group.column("has_moved", axis::features, drift.features, &FeatureDrift::has_moved);
}

void lay_out(const ArchiveLayout& group, Audit& audit) {
  group.attribute("classifier", audit.classifier);
  group.attribute("folds", audit.folds);
  group.attribute("can_judge_labels", audit.can_judge_labels);
  lay_out_classes(group, audit.classes);
  lay_out_rules(group.group("best_features"), audit.best_features);
  lay_out_rules(group.group("give_aways"), audit.give_aways);
  lay_out_markers(group.group("markers"), audit.markers);
  lay_out_tests(group.group("tests"), audit);
  const ArchiveLayout drift = group.group("drift");
  if (!drift.exists(audit.drift.has_value())) return;
  lay_out_drift(drift, audit.drift ? *audit.drift : audit.drift.emplace());
}

void lay_out(const ArchiveLayout& group, RowFindings& findings) {
  group.column("source_row", axis::row, findings, &RowFinding::source_row);
  group.column("source", axis::row, findings, &RowFinding::source);
  group.column("finding", axis::row, findings, &RowFinding::finding, row_fault_names);
  group.column("class", axis::row, findings, &RowFinding::class_name);
  group.column("suggested", axis::row, findings, &RowFinding::suggested);
  group.column("score", axis::row, findings, &RowFinding::score);
  group.column("other_row", axis::row, findings, &RowFinding::other_row);
}

}  // namespace

std::array<std::int64_t, row_fault_names.size()> count_findings(const Results& results) {
  std::array<std::int64_t, row_fault_names.size()> counts{};
  if (const auto* findings = results.find<RowFindings>()) {
    for (const RowFinding& one : *findings) ++counts[static_cast<std::size_t>(one.finding)];
  }
  return counts;
}

void lay_out_audit(const ArchiveLayout& root, Results& results) {
  const ArchiveLayout group = root.group("audit");
  lay_out_part<Audit>(group, results, lay_out);
  if (!results.find<Audit>()) return;
  const ArchiveLayout counts = group.group("counts");
  counts.derived_axis("finding", [] {
    return std::vector<std::string>(row_fault_names.begin(), row_fault_names.end());
  });
  counts.derived("rows", {"finding"}, [&] {
    const auto by_kind = count_findings(results);
    return std::vector(by_kind.begin(), by_kind.end());
  });
}

void lay_out_row_findings(const ArchiveLayout& root, Results& results) {
  lay_out_part<RowFindings>(root.group("findings"), results, lay_out);
}

}  // namespace leanset
