#pragma once

#include <cstdint>
#include <optional>

#include "leanset/parallel/communicator.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

/// Ways to drop rows that merging has left, in the order that they are applied.
struct Thinning {
  /// Draw this many rows, each class in proportion to the square root of its number of rows.
  std::optional<std::int64_t> sample;
  /// Keep the rows that 1-NN needs. See CondenseOptions for the next two.
  bool condense = false;
  bool drop_outvoted = false;
  double tolerance = 0;
  /// A class keeps at least this many rows, or all that it has.
  std::int64_t min_per_class = 1;
  std::uint64_t seed = 1;

  bool drops_rows() const { return sample || condense; }
  bool operator==(const Thinning&) const = default;
};

/// The rows kept, whose weights add up to the table's in each class. All ranks hold the table of
/// distinct rows whole, and get the same result.
Sample thin(const Communicator& comm, const Table& distinct, const Thinning& thinning);

}  // namespace leanset
