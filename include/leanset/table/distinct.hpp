#pragma once

#include <cstdint>
#include <vector>

#include "leanset/parallel/communicator.hpp"
#include "leanset/table/shard.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

/// A hash of each row's feature values. It depends on no dictionary, shard or row order.
std::vector<std::uint64_t> hash_features(const Table& table);

/// The sets of rows that are equal in every feature, numbered in order of first appearance.
struct RowGroups {
  std::vector<Row> group_of_row;
  std::vector<Row> first_row;
};
RowGroups group_by_features(const Table& table);

/// Merges the rows that are equal in every feature and the class, and adds their weights. The
/// result has a canonical order: it is the same for any order of the input and any rank count.
/// Rows with equal features are adjacent, and on one rank. Asides are dropped.
Shard distinct_rows(const Communicator& comm, const Shard& shard);

/// For each row of a conforming test table, whether no training row has the same features.
std::vector<std::uint8_t> novel_rows(const Table& training, const Table& test);

}  // namespace leanset
