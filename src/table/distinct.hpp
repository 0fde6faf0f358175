#pragma once

#include <cstdint>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "table/shard.hpp"

namespace leanset {

/// The bits of a row's hash that are used. Tests clear some, to make different rows collide.
struct HashBits {
  std::uint64_t mask = ~std::uint64_t{0};
};

/// A hash of each row's feature values. It depends on no dictionary, shard or row order.
std::vector<std::uint64_t> hash_features(const Table& table, HashBits bits = {});

/// The sets of rows that are equal in every feature, numbered in order of first appearance.
struct RowGroups {
  std::vector<Row> group_of_row;
  std::vector<Row> first_row;
};
RowGroups group_by_features(const Table& table, HashBits bits = {});

/// Merges the rows that are equal in every feature and the class, and adds their weights. The
/// result has a canonical order: it is the same for any order of the input and any rank count.
/// Rows with equal features are adjacent, and on one rank. Metadata is dropped. Unlabelled rows
/// merge only with each other. A row keeps the lowest source row of those merged into it.
Shard distinct_rows(const Communicator& comm, Shard shard, HashBits bits = {});

struct MappedDistinctRows {
  Shard distinct;
  /// For each row of this rank's input, the position of its distinct row among those of all ranks.
  std::vector<std::int64_t> position_of_row;
};
/// As `distinct_rows`, and says where each row went.
MappedDistinctRows distinct_rows_with_map(const Communicator& comm, Shard shard,
                                          HashBits bits = {});

/// `replicate(distinct_rows(shard))`. Move the shard in, and its memory is free for the result.
Table whole_distinct_rows(const Communicator& comm, Shard shard);

/// As `distinct_rows`, but each row keeps the metadata of one of the rows merged into it: the one
/// whose metadata have the lowest hash.
Shard distinct_rows_with_metadata(const Communicator& comm, Shard shard, HashBits bits = {});

/// For each row of a conforming test table, the first training row with the same features, or
/// `training.rows()` if there is none.
std::vector<Row> first_duplicates(const Table& training, const Table& test, HashBits bits = {});

/// For each row of a conforming test table, whether no training row has the same features.
std::vector<std::uint8_t> novel_rows(const Table& training, const Table& test, HashBits bits = {});

}  // namespace leanset
