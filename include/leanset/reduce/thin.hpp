#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "leanset/parallel/communicator.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

/// Ways to drop rows that merging has left, in the order that they are applied.
struct Thinning {
  /// Draw this many rows, each class in proportion to the square root of its number of rows.
  std::optional<std::int64_t> sample;
  /// Keep the rows that 1-NN needs to get the others right. A dropped row's weight goes to the
  /// nearest kept row of its class. The next three say how.
  bool condense = false;
  /// First drop the rows that their nearest neighbours outvote. Smaller, and often better where
  /// classes overlap, but it can cost a rare class.
  bool drop_outvoted = false;
  /// The share of each class's weight that 1-NN on the kept rows may wrongly take from it or give
  /// to it. A little of it, such as 0.001 or 0.01, buys a much smaller result.
  double tolerance = 0;
  /// Then keep more rows, to put a margin around each rare class.
  bool guard_rare = false;
  /// A class keeps at least this many rows (1 or more), or all that it has.
  std::int64_t min_per_class = 1;
  std::uint64_t seed = 1;

  bool drops_rows() const { return sample || condense; }
  bool operator==(const Thinning&) const = default;
};

class Condenser;

/// Thins one table of distinct rows, which all ranks hold whole. A thinning that differs from the
/// last only in its tolerance takes up that one's work.
class Thinner {
 public:
  Thinner(Communicator comm, Table distinct)
      : comm_(std::move(comm)), distinct_(std::move(distinct)) {}

  const Table& table() const { return distinct_; }
  /// The rows kept, the same on every rank. Their weights add up to the table's in each class.
  Sample thin(const Thinning& thinning);

 private:
  Communicator comm_;
  Table distinct_;
  Thinning grown_for_;
  std::shared_ptr<Condenser> condenser_;
};

}  // namespace leanset
