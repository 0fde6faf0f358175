#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// One rank's rows of a table that is split among ranks. All shards have the same columns, classes
/// and categorical dictionaries, but each has its own numeric ones. A shard may have no rows.
struct Shard {
  Table table;
  /// Where its rows stand in the whole table, in rising order. The ranks' runs tile [0, rows).
  std::vector<Run> runs;
};

/// Whether the rows have `source_rows`. All ranks call it, as a shard with no rows cannot tell.
bool tracks_source_rows(const Communicator& comm, const Table& shard);

/// The ranks' tables as shards that lie end to end in rank order.
Shard in_rank_order(const Communicator& comm, Table table);

/// The shards' rows at these rising local positions, still in the order of the whole table.
Shard take_rows(const Communicator& comm, const Shard& shard, std::span<const Row> rows);

/// The whole table, in its order and with merged dictionaries, held once on each host. Move the
/// shard in, and its columns are freed as the result grows.
Table replicate(const Communicator& comm, Shard shard);

/// As `take_rows`, for a table and a result that are held once on each host.
Table take_rows_on_host(const Communicator& comm, Table whole, std::span<const Row> rows);

/// This rank's even part of a table that all ranks hold whole.
Shard shard_of(const Communicator& comm, const Table& whole);

}  // namespace leanset
