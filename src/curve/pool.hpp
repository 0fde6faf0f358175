#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "parallel/communicator.hpp"
#include "table/shard.hpp"

namespace leanset {

/// The rows that a curve's trials draw from and test on, held once on each host. Both tables lie
/// class by class.
///
/// A sample is drawn in *sampling units*, one for each row of the input. Identical input rows are
/// stored and classified once, as one row with several units. If the input has weights, its rows
/// are not merged, and a unit brings all the weight of its row.
struct Pool {
  Table table;
  bool has_weighted_rows = false;
  /// The row of each sampling unit, in rising order.
  Array<Row> units;
  std::vector<Weight> units_by_class;

  /// Without it, a trial is tested on whatever it did not draw.
  std::optional<Table> fixed_test;
  /// For each row of `table` and of `test()`, the first row of `table` with the same features, or
  /// `table.rows()` if there is none.
  Array<Row> first_duplicates;
  Array<Row> test_first_duplicates;

  const Table& test() const { return fixed_test ? *fixed_test : table; }
};

Pool make_pool(const Communicator& comm, Shard training, std::optional<Shard> test);

/// It differs whenever the rows, the classes or the features do.
std::uint64_t fingerprint(const Pool& pool);

}  // namespace leanset
