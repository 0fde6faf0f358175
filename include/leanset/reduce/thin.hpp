#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "leanset/parallel/communicator.hpp"
#include "leanset/reduce/condense.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

/// Ways to drop rows that merging has left, in the order that they are applied.
struct Thinning {
  /// Draw this many rows, each class in proportion to the square root of its number of rows.
  std::optional<std::int64_t> sample;
  /// Keep the rows that 1-NN needs. See CondenseOptions for the next three.
  bool condense = false;
  bool drop_outvoted = false;
  double tolerance = 0;
  bool guard_rare = false;
  /// A class keeps at least this many rows, or all that it has.
  std::int64_t min_per_class = 1;
  std::uint64_t seed = 1;

  bool drops_rows() const { return sample || condense; }
  bool operator==(const Thinning&) const = default;
};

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
  Grown grown_;
};

}  // namespace leanset
