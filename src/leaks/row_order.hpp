#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "leaks/evidence.hpp"
#include "leaks/vocabulary.hpp"
#include "roles/finding.hpp"

// Columns that tell where in the input a row stands: counters, and names of captures.

namespace leanset::leaks {

/// How often a column's value differs from that of the row before.
struct Steps {
  std::int64_t rises = 0;
  std::int64_t falls = 0;
  /// The falls to a missing cell, which comes before all values.
  std::int64_t gaps = 0;

  std::int64_t restarts() const { return falls - gaps; }
};

class RowOrder {
 public:
  /// All ranks make it together, and it is the same on all.
  RowOrder(const Communicator& comm, const Shard& shard, const LabelledRows& rows);

  /// If not, `judge` finds nothing, and the feature need not be counted.
  bool may_follow(std::size_t feature) const { return may_follow_[feature]; }
  /// `counter` or `capture`, or nothing.
  std::optional<roles::FindingKind> judge(std::size_t feature, const Column& column,
                                          const ValueProfile& profile, NameSays name) const;

 private:
  bool keeps_rising(Steps steps) const;
  bool is_sorting_measurement(Steps steps, const ValueProfile& profile) const;

  std::int64_t rows_ = 0;
  std::vector<Steps> steps_;
  std::vector<bool> may_follow_;
  std::int64_t class_changes_ = 0;
  /// Neighbours have the same class more often than chance allows.
  bool classes_come_in_runs_ = false;
  /// The classes fill a stretch or two each.
  bool is_sorted_ = false;
};

}  // namespace leanset::leaks
