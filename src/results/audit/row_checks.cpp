#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/text.hpp"
#include "results/audit/harder_tests.hpp"
#include "results/audit/verdict.hpp"

namespace leanset {
namespace {

void check_duplicates(const Audit& audit, AuditVerdict& verdict) {
  const std::int64_t copies = verdict.count(RowFault::duplicate);
  const std::int64_t near = verdict.count(RowFault::near_duplicate);
  // Any large file has some rows that are much alike.
  if (copies == 0 && !(verdict.share(near) >= 0.1)) return verdict.add_absent("duplicates");
  const ClassAudit worst = std::ranges::min(audit.classes, {}, [](const ClassAudit& one) {
    return one.rows > 0 ? share_of(one.different_rows, one.rows) : 1;
  });
  verdict.add_fault(
      verdict.share(copies),
      fmt::format("Duplicates: {} repeated exactly, and {} nearly. {} has {}, of which {} really "
                  "different. Keep copies on one side of any split, and count them once.",
                  rows_in_words(copies, verdict.share(copies)),
                  rows_in_words(near, verdict.share(near)), brief_name(worst.name),
                  format_count(worst.rows, "row", "rows"),
                  format_count(worst.different_rows, "is", "are")));
}

void check_conflicts(const Audit& audit, AuditVerdict& verdict) {
  const std::int64_t rows = verdict.count(RowFault::conflict);
  if (rows == 0) return verdict.add_absent("conflicting labels");
  const ClassAudit worst = std::ranges::max(audit.classes, {}, [](const ClassAudit& one) {
    return one.rows > 0 ? share_of(one.conflicting_rows, one.rows) : 0;
  });
  const double part = share_of(worst.conflicting_rows, worst.rows);
  verdict.add_fault(
      verdict.share(rows),
      fmt::format("Conflicts: {} with the same features as a row of another class{}. No model "
                  "can get them all right. Mend the labels, merge the classes, or add a feature.",
                  rows_in_words(rows, verdict.share(rows)),
                  part >= 0.01 ? fmt::format(", among them {} of {}", format_percent(part, 0),
                                             brief_name(worst.name))
                               : ""));
}

void check_suspect_labels(const Audit& audit, AuditVerdict& verdict) {
  if (!audit.can_judge_labels) {
    verdict.add_unchecked("wrong labels, as the model is seldom both sure and right");
    return;
  }
  const std::int64_t rows = verdict.count(RowFault::suspect_label);
  const std::int64_t ambiguous = verdict.count(RowFault::ambiguous);
  const std::string others = format_count(ambiguous, "row is", "rows are") + " merely ambiguous";
  if (rows == 0) {
    verdict.add_absent(ambiguous == 0 ? "suspect labels"
                                      : fmt::format("suspect labels ({})", others));
    return;
  }
  // A wrong label costs both its own class and the true one.
  verdict.add_fault(
      2 * verdict.share(rows),
      fmt::format("Suspect labels: {}, with the most in {}.{} Check them by hand, and delete "
                  "none unseen: a rare attack can look the same.",
                  rows_in_words(rows, verdict.share(rows)),
                  brief_name(std::ranges::max(audit.classes, {}, &ClassAudit::suspect_rows).name),
                  ambiguous == 0 ? "" : fmt::format(" Besides those, {}.", others)));
}

void check_absurd_values(const Results& results, AuditVerdict& verdict) {
  std::int64_t cells = 0;
  std::int64_t absurd = 0;
  std::set<std::string> features;
  for (const DataSummary* data :
       {results.find<DataSummary>(),
        static_cast<const DataSummary*>(results.find<TestDataSummary>())}) {
    for (std::size_t at = 0; data && at < data->infinite_cells.size(); ++at) {
      if (data->infinite_cells[at] <= 0) continue;
      cells += std::min(data->infinite_cells[at], INT64_MAX - cells);
      if (at < data->absurd_cells.size()) {
        absurd += std::min(data->absurd_cells[at], cells - absurd);
      }
      features.insert(brief_name(data->features[at]));
    }
  }
  if (cells == 0) return verdict.add_absent("absurd values");
  std::vector<std::string> kinds;
  if (absurd > 0) kinds.push_back(format_count(absurd, "absurd cell", "absurd cells"));
  if (cells > absurd)
    kinds.push_back(format_count(cells - absurd, "infinite cell", "infinite cells"));
  verdict.add_fault(
      std::max(verdict.share(cells), least_mean_fall),
      fmt::format("Absurd values: {}, in {}. leanset reads them as missing. Do the same in "
                  "other tools, where one can ruin a feature's scale.",
                  format_list(kinds), format_list({features.begin(), features.end()}, 3)));
}

}  // namespace

void check_rows(const Results& results, AuditVerdict& verdict) {
  const Audit& audit = results.get<Audit>();
  check_duplicates(audit, verdict);
  check_conflicts(audit, verdict);
  check_suspect_labels(audit, verdict);
  check_absurd_values(results, verdict);
}

}  // namespace leanset
