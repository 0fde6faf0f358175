#include <fmt/format.h>

#include "report/text.hpp"
#include "results/audit/verdict.hpp"

namespace leanset {
namespace {

void check_shared_rows(const Results& results, AuditVerdict& verdict) {
  const std::int64_t test_rows = results.get<TestDataSummary>().rows;
  const std::int64_t rows = verdict.count(RowFault::also_in_training);
  if (rows == 0) return verdict.add_absent("test rows that are also in training");
  verdict.add_fault(
      share_of(rows, test_rows),
      fmt::format("Also in training: {}. They test only the model's memory, so score the "
                  "others apart.",
                  rows_in_words(rows, share_of(rows, test_rows), "test row")));
}

void check_unseen_labels(const Results& results, AuditVerdict& verdict) {
  const std::int64_t test_rows = results.get<TestDataSummary>().rows;
  const auto* unseen = results.find<UnseenLabels>();
  if (results.get<TestDataSummary>().unlabelled_rows >= test_rows) {
    verdict.add_unchecked("new attacks and the test score, as no test row has a label");
    return;
  }
  if (!unseen || unseen->empty()) return verdict.add_absent("labels that training lacks");
  std::vector<std::string> names;
  names.reserve(unseen->size());
  for (const UnseenLabel& one : *unseen) names.push_back(brief_name(one.label));
  const std::int64_t rows = verdict.count(RowFault::unseen_label);
  verdict.add_fault(
      share_of(rows, test_rows),
      fmt::format("Training lacks {} ({}), found in {}. More rows of the known ones will not "
                  "teach {}, so collect some, or score {} apart.",
                  format_count(std::ssize(names), "label", "labels"), format_list(names, 3),
                  rows_in_words(rows, share_of(rows, test_rows), "test row"),
                  names.size() == 1 ? "it" : "them", names.size() == 1 ? "it" : "them"));
}

void check_drift(const Audit& audit, AuditVerdict& verdict) {
  if (!audit.drift) return verdict.add_unchecked("drift, for lack of rows");
  const Drift& drift = *audit.drift;
  const std::string auc = format_fixed(drift.auc, 2);
  if (!drift.is_found) {
    verdict.add_absent(fmt::format("drift (AUC {}, where 0.5 is chance)", auc));
    return;
  }
  std::vector<std::string> moved;
  for (const FeatureDrift& one : drift.features) {
    if (one.has_moved) moved.push_back(brief_name(one.name));
  }
  verdict.add_fault(
      drift.auc - 0.5,
      fmt::format("Drift: a model tells test rows from training rows with an AUC of {}, where "
                  "0.5 is chance. {}. Label some of the new traffic, as `pick` chooses it.",
                  auc,
                  moved.empty() ? "No single feature has moved"
                                : "It shows most in " + format_list(moved, 3)));
}

}  // namespace

void check_test_rows(const Results& results, AuditVerdict& verdict) {
  check_shared_rows(results, verdict);
  check_unseen_labels(results, verdict);
  check_drift(results.get<Audit>(), verdict);
}

}  // namespace leanset
