#include "results/audit/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "report/text.hpp"
#include "results/data/data.hpp"

namespace leanset {

AuditVerdict::AuditVerdict(const Results& results) : counts_(count_findings(results)) {
  for (const ClassAudit& one : results.get<Audit>().classes) rows_ += one.rows;
}

void AuditVerdict::add_fault(double severity, std::string text) {
  faults_.push_back({std::isfinite(severity) ? severity : 0, std::move(text)});
}

void AuditVerdict::add_absent(std::string text) {
  absent_.push_back(std::move(text));
}

void AuditVerdict::add_unchecked(std::string text) {
  unchecked_.push_back(std::move(text));
}

void AuditVerdict::add_to(Summary& summary) {
  std::ranges::stable_sort(faults_, std::greater(), &Fault::severity);
  summary.answer(faults_.empty() ? "The audit found nothing that would make a score untrue."
                 : faults_.size() == 1
                     ? "The audit has one finding."
                     : fmt::format("The audit has {} findings, the worst first.", faults_.size()));
  for (std::size_t at = 0; at < faults_.size(); ++at) {
    summary.answer(fmt::format("{}. {}", at + 1, faults_[at].text));
  }
  if (!absent_.empty()) summary.answer(fmt::format("Not found: {}.", fmt::join(absent_, "; ")));
  if (!unchecked_.empty()) {
    summary.caveat(fmt::format("Not checked: {}.", fmt::join(unchecked_, "; ")));
  }
}

double AuditVerdict::share(std::int64_t rows) const {
  return share_of(rows, rows_);
}

double share_of(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::string rows_in_words(std::int64_t rows, double share, std::string_view noun) {
  if (rows == 0) return fmt::format("no {}", noun);
  return fmt::format("{} {}{} ({})", format_count(rows), noun, rows == 1 ? "" : "s",
                     share < 0.0005 ? "under 0.1%" : format_percent(share, 1));
}

std::string brief_name(const std::string& name) {
  return shorten(name, longest_name_in_caveat);
}

void give_verdict(const Results& results, Summary& summary) {
  AuditVerdict verdict(results);
  check_features(results, verdict);
  check_rows(results, verdict);
  check_harder_tests(results.get<Audit>(), verdict);
  if (results.find<TestDataSummary>()) check_test_rows(results, verdict);
  verdict.add_to(summary);
}

}  // namespace leanset
