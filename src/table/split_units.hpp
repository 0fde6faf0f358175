#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "table/split.hpp"

// What a holdout and folds have in common.

namespace leanset {

using Flags = std::vector<std::uint8_t>;

/// A table whose features are the columns in which the rows of a unit are equal.
Table unit_columns(Table table, SplitBy by);

/// Flags each class's latest rows, as near to `share` of its weight as their times allow. `totals`
/// are the classes' weights on all ranks.
Flags choose_latest(const Communicator& comm, const Table& table, const std::vector<Weight>& totals,
                    double share);

template <class T>
std::vector<Row> rows_on_side(const std::vector<T>& sides, std::type_identity_t<T> side) {
  std::vector<Row> rows;
  for (Row row = 0; row < sides.size(); ++row) {
    if (sides[row] == side) rows.push_back(row);
  }
  return rows;
}

}  // namespace leanset
