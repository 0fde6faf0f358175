#include <fmt/format.h>

#include <algorithm>

#include "base/option_name.hpp"
#include "report/text.hpp"
#include "results/audit/audit.hpp"
#include "results/audit/harder_tests.hpp"

namespace leanset {
namespace {

TextTable rows_table(const Audit& audit) {
  TextTable table{
      {"class", "rows", "distinct", "different", "conflicting", "suspect", "ambiguous", "F1"}};
  for (const ClassAudit& one : audit.classes) {
    table.rows.push_back({one.name, format_count(one.rows), format_count(one.distinct_rows),
                          format_count(one.different_rows), format_count(one.conflicting_rows),
                          format_count(one.suspect_rows), format_count(one.ambiguous_rows),
                          format_fixed(one.f_measure)});
  }
  return table;
}

void describe_features(const Audit& audit, Summary& summary) {
  if (audit.best_features.empty() && audit.markers.empty()) return;
  summary.heading("Features that tell a class alone");
  TextTable best{{"class", "best feature", "its values", "F1", "give-aways"}};
  for (const GiveAway& one : audit.best_features) {
    best.rows.push_back({one.class_name.empty() ? "all attacks" : one.class_name, one.feature,
                         one.rule, format_fixed(one.f1),
                         format_count(std::ranges::count(audit.give_aways, one.class_name,
                                                         &GiveAway::class_name))});
  }
  if (!best.rows.empty()) {
    summary.table(std::move(best));
    summary.paragraph(
        "An attack is told from the normal rows, or without a normal class from all others. The "
        "last column counts the features that do so with an F1 of 0.98 on both sides.");
  }
  TextTable markers{{"feature", "value", "of normal rows", "of attacks"}};
  for (const MarkerValue& one : audit.markers) {
    markers.rows.push_back({one.feature, one.value, format_percent(one.normal_share),
                            format_percent(one.attack_share)});
  }
  if (!markers.rows.empty()) summary.table(std::move(markers));
}

void describe_test(const Audit& audit, const HarderTest& test, Summary& summary) {
  summary.heading("F1 " + title_of(test));
  if (test.name == HarderTest::without_features) {
    summary.paragraph(fmt::format("Left out: {}.", format_list(test.columns, 100)));
  }
  TextTable table{{"class", "test rows", "usual F1", "F1 here"}};
  for (std::size_t at = 0; at < test.test_rows.size(); ++at) {
    table.rows.push_back({audit.classes[at].name, format_count(test.test_rows[at]),
                          format_fixed(test.usual_f_measure[at]),
                          format_fixed(test.f_measure[at])});
  }
  summary.table(std::move(table));
}

void describe_drift(const Drift& drift, Summary& summary) {
  summary.heading("Drift");
  summary.paragraph(fmt::format(
      "On {} from each side, the AUC is {}. A feature's distance is the largest gap "
      "between the two sides' shares of a range of its values, or of a set of its categories.",
      format_count(drift.rows, "row", "rows"), format_fixed(drift.auc)));
  TextTable table{{"feature that moved", "distance"}};
  for (const FeatureDrift& one : drift.features) {
    if (one.has_moved) table.rows.push_back({one.name, format_fixed(one.distance)});
  }
  if (!table.rows.empty()) summary.table(std::move(table));
}

void list_suspects(const RowFindings& findings, Summary& summary) {
  constexpr std::size_t most_listed = 10;
  constexpr std::size_t longest_source = 40;
  TextTable table{{"row", "class", "likely class", "chance of error"}};
  for (const RowFinding& one : findings) {
    if (one.finding != RowFault::suspect_label || table.rows.size() == most_listed) break;
    table.rows.push_back({shorten(one.source, longest_source), one.class_name, one.suggested,
                          format_percent(one.score, 0)});
  }
  if (table.rows.empty()) return;
  summary.heading("The most suspect labels");
  summary.table(std::move(table));
}

}  // namespace

void summarise_audit(const Results& results, Summary& summary) {
  const auto* audit = results.find<Audit>();
  if (!audit || audit->classes.empty()) return;
  give_verdict(results, summary);

  summary.heading("Rows of each class");
  summary.table(rows_table(*audit));
  summary.paragraph(fmt::format(
      "'different' counts the distinct rows that are no near-duplicate. F1 is that of {} in "
      "cross-validation with {}, on distinct rows. {} lists the rows.",
      audit->classifier, format_count(audit->folds, "fold", "folds"), option_name("export")));
  if (const auto* findings = results.find<RowFindings>()) list_suspects(*findings, summary);
  describe_features(*audit, summary);
  for (const HarderTest& test : audit->tests) describe_test(*audit, test, summary);
  if (audit->drift) describe_drift(*audit->drift, summary);
}

}  // namespace leanset
