#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "audit/near_duplicates.hpp"
#include "audit/wrong_labels.hpp"
#include "io/read.hpp"
#include "leanset/inspect.hpp"
#include "parallel/communicator.hpp"

// The checks work on distinct rows. Here their results become findings on the rows of the files.

namespace leanset {

/// The rows of one input, which was read with their source rows.
class AuditedRows {
 public:
  /// All ranks call it together. The data must outlive it.
  AuditedRows(const Communicator& comm, const Data& data);

  /// Whole, on every rank.
  const Table& distinct() const { return distinct_; }

  // Each of these adds findings on the root, and none elsewhere.

  void list_duplicates_and_conflicts(RowFindings& findings) const;
  void list(std::span<const OutvotedRow> outvoted, RowFindings& findings) const;
  void list(std::span<const NearDuplicate> near_duplicates, RowFindings& findings) const;
  /// The rows of both inputs that the other one has too.
  void list_shared_rows(const AuditedRows& test, RowFindings& findings) const;

  // All ranks call these two together.

  void list_absurd_cells(RowFault fault, RowFindings& findings) const;
  void list_unseen_labels(const UnseenLabels& labels, RowFindings& findings) const;

 private:
  /// The positions in the input of a distinct row's copies, in rising order.
  std::span<const std::int64_t> copies_of(Row row) const;
  RowFinding finding_at(std::int64_t source_row, RowFault fault, ClassId label) const;
  /// Adds a finding for each copy of the row, with the last three members of `details`.
  void add_copies(Row row, RowFault fault, const RowFinding& details, RowFindings& findings) const;

  const Communicator& comm_;
  const Data& data_;
  Table distinct_;
  /// Only the root has these: the copies of each distinct row in turn, and where each row's start.
  std::vector<std::int64_t> copies_;
  std::vector<std::size_t> starts_;
};

/// Puts them in the order that RowFindings promises.
void sort_findings(RowFindings& findings);

}  // namespace leanset
