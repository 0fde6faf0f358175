#include "table/shard.hpp"

#include <algorithm>
#include <numeric>

#include "base/assert.hpp"
#include "base/joined.hpp"
#include "parallel/host_memory.hpp"

namespace leanset {

bool tracks_source_rows(const Communicator& comm, const Table& shard) {
  const bool is_tracked = comm.sum(std::ssize(shard.source_rows)) > 0;
  LEANSET_ASSERT(!is_tracked || shard.source_rows.size() == shard.rows());
  return is_tracked;
}

Shard in_rank_order(const Communicator& comm, Table table) {
  const Run run = run_in_rank_order(comm, table.rows());
  return {std::move(table), {run}};
}

Shard take_rows(const Communicator& comm, const Shard& shard, std::span<const Row> rows) {
  LEANSET_ASSERT(std::ranges::is_sorted(rows));
  // Each run keeps its place in the order, and shrinks to the rows taken from it.
  std::vector<Run> runs;
  auto next = rows.begin();
  std::uint64_t local_end = 0;
  for (const Run& run : shard.runs) {
    local_end += run.count;
    const auto end = std::lower_bound(next, rows.end(), local_end);
    if (end != next) runs.push_back({run.first, static_cast<std::uint64_t>(end - next)});
    next = end;
  }
  std::vector<Run> all = joined(comm.all_gather(runs));
  std::ranges::sort(all, {}, &Run::first);
  std::uint64_t position = 0;
  auto own = runs.begin();
  for (const Run& run : all) {
    if (own != runs.end() && own->first == run.first) (own++)->first = position;
    position += run.count;
  }
  return {take_rows(shard.table, rows), std::move(runs)};
}

Shard shard_of(const Communicator& comm, const Table& whole) {
  const Run run = comm.part_of(whole.rows());
  std::vector<Row> rows(run.count);
  std::iota(rows.begin(), rows.end(), run.first);
  return {take_rows(whole, rows), {run}};
}

}  // namespace leanset
