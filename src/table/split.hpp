#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "table/shard.hpp"

// Which rows to train on and which to test on. Every result is the same at any rank count.

namespace leanset {

/// A split never parts a *unit* of rows. By order or by group, identical rows of different units
/// may fall on both sides, as they would in use.
enum class SplitBy {
  rows,   ///< at random; a unit is the rows that are equal in every feature
  order,  ///< each class's latest rows; a unit is its rows of one time, in the metadata column
  group,  ///< at random; a unit is the rows that are equal in the metadata column
};

enum class ShareOf { all_rows, distinct_rows };

struct HoldoutOptions {
  /// Of each class's weight, as nearly as the units allow.
  double share = 0.3;
  SplitBy by = SplitBy::rows;
  std::uint64_t seed = 1;
  /// In a split by rows, the copies of a row may count as one.
  ShareOf share_of = ShareOf::all_rows;
};

enum class Side : std::uint8_t { training, test, neither };
/// One for each row of a shard.
using Sides = std::vector<Side>;

/// The training shard's dictionaries tell nothing of the test rows, which conform to it.
struct Split {
  Shard training;
  Shard test;
};

/// Training rows and conforming test rows that every rank holds whole.
struct WholeSplit {
  Table training;
  Table test;
};

/// Every class keeps a training row. There may be no test row. By order, a missing time is the
/// earliest. By rows, it first does as `require_distinct_rows`.
Sides choose_test_rows(const Communicator& comm, const Table& shard, const HoldoutOptions& options);

/// Throws an Error if a holdout with these options has no test row.
void require_test_side(const Communicator& comm, const Sides& sides, const HoldoutOptions& options);

/// Takes out of training the rows that are equal to a test row in every feature.
void leave_out_copies(const Communicator& comm, const Table& shard, Sides& sides);

Shard take_side(const Communicator& comm, const Shard& shard, const Sides& sides, Side side);

/// A class that has only test rows becomes one of the test shard's alone.
Split split_at(const Communicator& comm, const Shard& shard, const Sides& sides);

/// With fewer independent test rows than this, a score's 95% interval can be over 0.4 wide.
inline constexpr std::int64_t fewest_test_rows = 20;

/// Refuses data that has under `fewest_test_rows` distinct rows, but so many copies that a test on
/// this share of it would seem to have enough. Its score would tell only which few rows fell on
/// which side. A file that is merely small passes, as its size is plain to see.
void require_distinct_rows(const Communicator& comm, const Table& shard, double share = 0.3);

/// Takes out of the undeclared categorical dictionaries of the training shard the values that none
/// of its rows has, as if it had been read from a file of its own. The test shard still conforms.
/// For whole tables, pass a communicator of one rank.
void forget_unseen_values(const Communicator& comm, Table& training, Table& test);

/// One row for each class that has any. The rest go to the classes furthest below their shares.
std::vector<Weight> stratified_quotas(const std::vector<Weight>& totals, Weight count);

/// `count` of the table's rows, drawn without replacement with a weight counting as that many
/// copies. The classes keep their proportions, but each gets a row, even if that exceeds `count`.
Sample stratified_sample(const Table& table, Weight count, std::uint64_t seed);

}  // namespace leanset
