#pragma once

#include <cstdint>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "table/shard.hpp"

namespace leanset {

enum class SplitBy {
  rows,   ///< at random, with the rows that are equal in every feature on one side
  order,  ///< each class's latest rows by the first aside, with equal times on one side
  group,  ///< at random, with the rows that are equal in the first aside on one side
};

struct HoldoutOptions {
  /// Of each class's weight, as nearly as the rows that must stay together allow.
  double share = 0.3;
  SplitBy by = SplitBy::rows;
  std::uint64_t seed = 1;
};

/// The training shard's dictionaries tell nothing of the test rows, which conform to it.
struct Split {
  Shard training;
  Shard test;
};

/// Every class keeps a training row. The result is the same at any rank count.
Split hold_out(const Communicator& comm, const Shard& shard, const HoldoutOptions& options);

/// One row for each class that has any. The rest go to the classes furthest below their shares.
std::vector<Weight> stratified_quotas(const std::vector<Weight>& totals, Weight count);

/// Takes out of the undeclared nominal dictionaries of the training shard the values that none of
/// its rows has, as if it had been read from a file of its own. The test shard still conforms.
void forget_unseen_values(const Communicator& comm, Split& split);

/// `count` of the table's rows, drawn without replacement with a weight counting as that many
/// copies. The classes keep their proportions, but each gets a row, even if that exceeds `count`.
Sample stratified_sample(const Table& table, Weight count, std::uint64_t seed);

}  // namespace leanset
