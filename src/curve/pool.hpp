#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "parallel/communicator.hpp"
#include "table/shard.hpp"

namespace leanset {

/// The rows that a curve's trials draw from and test on, held once a node.
///
/// Identical input rows are stored and classified once, but each is drawn by a unit of its own.
/// A row that came with a weight has one unit for all its copies, which are never parted.
struct Pool {
  Table table;
  bool has_weighted_rows = false;
  /// The row of each unit, in rising order. The rows lie class by class.
  Array<Row> units;
  std::vector<Weight> units_by_class;

  /// Without it, a trial is tested on whatever it did not draw.
  std::optional<Table> fixed_test;
  /// For each row of `table` and of `test()`, the first row of `table` with the same features.
  Array<Row> first_duplicates;
  Array<Row> test_first_duplicates;
  /// Of each class in `test()`.
  std::vector<Weight> test_weights;

  const Table& test() const { return fixed_test ? *fixed_test : table; }
};

Pool make_pool(const Communicator& comm, Shard training, std::optional<Shard> test);

/// It differs whenever the rows, the classes or the features do.
std::uint64_t fingerprint(const Pool& pool);

}  // namespace leanset
