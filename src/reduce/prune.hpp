#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "neighbours/space.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// Kept rows on which 1-NN gets every judge right. Both lists rise.
struct Grown {
  static constexpr std::size_t remembered = 4;

  std::vector<Row> judges;
  std::vector<Row> kept;
  /// [judge, remembered]: the nearest kept rows, so that a removal is priced without a search.
  std::vector<Row> choices;
};

/// Removes kept rows, the least missed first, for as long as 1-NN on the rest gets the judges right
/// within the tolerance. It leaves each class its floor, and knn's scaling as it is.
std::vector<Row> prune(const Communicator& comm, const Table& table, std::span<const Extent> whole,
                       const Grown& grown, double tolerance, std::int64_t min_per_class);

}  // namespace leanset
