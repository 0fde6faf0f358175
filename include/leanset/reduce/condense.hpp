#pragma once

#include <cstdint>
#include <vector>

#include "leanset/parallel/communicator.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

struct CondenseOptions {
  /// First drop the rows that their nearest neighbours outvote. Smaller, and often better where
  /// classes overlap, but it can cost a rare class.
  bool drop_outvoted = false;
  /// The share of each class's weight that 1-NN on the kept rows may wrongly take from it or give
  /// to it. A little of it, such as 0.001 or 0.01, buys a much smaller result.
  double tolerance = 0;
  /// A class keeps at least this many rows (1 or more), or all that it has.
  std::int64_t min_per_class = 1;
  /// Then keep more rows, to put a margin around each rare class.
  bool guard_rare = false;
};

/// The rows that 1-NN needs to get the others right. A dropped row's weight goes to the nearest
/// kept row of its class. All ranks hold the table of distinct rows whole, and get the same result.
Sample condense(const Communicator& comm, const Table& distinct, const CondenseOptions& options);

/// The first half of `condense`, which the tolerance does not affect.
struct Grown {
  /// The rows that the result has to get right.
  std::vector<Row> judges;
  std::vector<Row> kept;
};
Grown grow_kept_rows(const Communicator& comm, const Table& distinct,
                     const CondenseOptions& options);
/// The second half.
Sample prune_kept_rows(const Communicator& comm, const Table& distinct, Grown grown,
                       const CondenseOptions& options);

}  // namespace leanset
