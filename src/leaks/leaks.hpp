#pragma once

#include <span>
#include <vector>

#include "leanset/inspect.hpp"
#include "parallel/communicator.hpp"
#include "roles/added_columns.hpp"
#include "roles/finding.hpp"
#include "roles/plan.hpp"
#include "table/shard.hpp"

// Finds the features whose values show them to be no measurements, and the measurements that give a
// class away. All ranks make each call together, each with its own rows, and all get the same
// answer. A `label` is the categorical column that the classes come from. Every row has a class, or
// there is no label. `left_out` has the columns that are known to be no features.

namespace leanset::leaks {

struct Judgement {
  /// There are none if they would leave no feature.
  roles::Findings findings;
  /// Among the other features.
  std::vector<GiveAway> give_aways;
};

Judgement judge_values(const Communicator& comm, const roles::Plan& plan, const Shard& shard,
                       const Column* label, const roles::Findings& left_out);

/// What the other files show of columns that batches obscure. Rows from all over a pool break the
/// order of a counter, and a batch's empty cells hide a copy or a second label.
roles::Findings judge_without_batches(const Communicator& comm, const roles::Plan& plan,
                                      const Shard& shard, const Column& label,
                                      bool label_is_numbers, std::span<const roles::Mark> marks,
                                      const roles::Findings& left_out);

}  // namespace leanset::leaks
