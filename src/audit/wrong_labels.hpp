#pragma once

#include <span>
#include <vector>

#include "audit/votes.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// A row whose votes favour another class than its own.
struct OutvotedRow {
  Row row = 0;
  ClassId likely_class = 0;
  /// The probability that its label is wrong.
  double chance = 0;
  /// If not, it is merely ambiguous.
  bool is_suspect = false;
};

struct LabelCheck {
  /// As Audit::can_judge_labels.
  bool can_judge = false;
  std::vector<OutvotedRow> outvoted;
};

/// There are votes for each row of the whole table. Only the root gets the result.
LabelCheck check_labels(const Communicator& comm, const Table& table, std::span<const Votes> votes);

}  // namespace leanset
