#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "results/audit/audit.hpp"

namespace leanset {

/// The short answer of an audit. Each check adds a fault, or says that it found none or could not
/// be made.
class AuditVerdict {
 public:
  explicit AuditVerdict(const Results& results);

  /// Faults are listed by falling `severity`. That is the fall in macro-F1 where one was measured,
  /// and otherwise the share of the rows that the fault touches.
  void add_fault(double severity, std::string text);
  void add_absent(std::string text);
  void add_unchecked(std::string text);
  void add_to(Summary& summary);

  /// The rows that have this fault.
  std::int64_t count(RowFault fault) const { return counts_[static_cast<std::size_t>(fault)]; }
  /// So many rows, as a share of the input's.
  double share(std::int64_t rows) const;

 private:
  struct Fault {
    double severity;
    std::string text;
  };

  std::array<std::int64_t, row_fault_names.size()> counts_;
  std::int64_t rows_ = 0;
  std::vector<Fault> faults_;
  std::vector<std::string> absent_;
  std::vector<std::string> unchecked_;
};

/// Leaks, and features that give a class away.
void check_features(const Results& results, AuditVerdict& verdict);
/// Duplicates, conflicts, suspect labels and absurd values.
void check_rows(const Results& results, AuditVerdict& verdict);
/// The scores on later traffic, on unseen hosts and on the test rows.
void check_harder_tests(const Audit& audit, AuditVerdict& verdict);
/// Test rows that training has too, labels that it lacks, and drift.
void check_test_rows(const Results& results, AuditVerdict& verdict);

double share_of(std::int64_t part, std::int64_t whole);
/// "1,200 rows (3.1%)"
std::string rows_in_words(std::int64_t rows, double share, std::string_view noun = "row");
/// Short enough for a sentence.
std::string brief_name(const std::string& name);

}  // namespace leanset
