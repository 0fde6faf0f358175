#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/coding/coder.hpp"
#include "parallel/communicator.hpp"
#include "roles/normal_labels.hpp"

// The labels of a raw table. All ranks make each call together.

namespace leanset::io {

/// Spells the labels of the rows that their files label. `other_paths` are those of the input's
/// files that the table has no rows of. Returns FileLabels::numbered.
Names spell_file_labels(const Plan& plan, RawTable& raw, std::vector<Names> other_paths = {});

/// Lets the values decide among the labels of training data. The attacks' names replace a label of
/// 0 and 1 that they refine, and then it returns true. For binary classes, the coarse label
/// replaces a fine one that does not decide it.
bool choose_label_by_value(const Communicator& comm, const ReadOptions& options, Plan& plan,
                           RawTable& raw);

struct SettledLabels {
  /// It is categorical.
  Column column;
  /// One for each of its words.
  std::vector<roles::Label> labels;
};

SettledLabels settle_labels(const Communicator& comm, const Plan& plan, RawTable& raw,
                            std::span<const roles::Mark> marks = {});

}  // namespace leanset::io
