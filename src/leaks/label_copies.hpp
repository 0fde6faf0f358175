#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "leaks/evidence.hpp"
#include "leaks/vocabulary.hpp"
#include "roles/finding.hpp"

// Columns that are the label again: finer or coarser, as text or as codes, or as flags.

namespace leanset::leaks {

/// More different numbers than this are no codes.
inline constexpr std::size_t most_codes = 1'000;

/// Whether counts of a sample of the rows leave it possible that the column copies the label.
bool may_copy_label(const LabelledRows& rows, const Column& column, const Counts& sample);

/// `second_label` or `capture`, by the counts of all rows. Nothing if it may be a measurement.
std::optional<roles::FindingKind> judge_copy(const LabelledRows& rows, const Column& column,
                                             const Counts& counts, const ValueProfile& profile,
                                             NameSays name);

/// The flags that each mark some of the attacks and no normal row, if together they mark all
/// attacks. All ranks call it together.
std::vector<std::size_t> find_attack_flags(const Communicator& comm, const Table& shard,
                                           std::span<const NameSays> names);

}  // namespace leanset::leaks
