#include "curve/pool.hpp"

#include <algorithm>

#include "curve/arrange.hpp"
#include "parallel/host_memory.hpp"
#include "table/distinct.hpp"
#include "table/fingerprint.hpp"

namespace leanset {
namespace {

Array<Row> shared_first_duplicates(const Communicator& comm, const Table& training,
                                   const Table& test) {
  return share_on_host<Row>(
      comm, comm.is_host_leader() ? first_duplicates(training, test) : std::vector<Row>());
}

void list_sampling_units(const Communicator& comm, Pool& pool) {
  const Table& table = pool.table;
  const auto units_of = [&](Row row) { return pool.has_weighted_rows ? 1 : table.weight(row); };
  pool.units_by_class.resize(table.classes.size());
  std::size_t count = 0;
  for (Row row = 0; row < table.rows(); ++row) {
    pool.units_by_class[table.labels[row]] += units_of(row);
    count += units_of(row);
  }
  pool.units = fill_on_host<Row>(comm, count, [&](std::span<Row> units) {
    if (!comm.is_host_leader()) return;
    auto next = units.begin();
    for (Row row = 0; row < table.rows(); ++row) next = std::fill_n(next, units_of(row), row);
  });
}

}  // namespace

Pool make_pool(const Communicator& comm, Shard training, std::optional<Shard> test) {
  Pool pool;
  const auto is_heavy = [](Weight weight) { return weight > 1; };
  pool.has_weighted_rows = comm.sum(std::ranges::count_if(training.table.weights, is_heavy)) > 0;
  training.table.metadata.clear();
  pool.table = pool.has_weighted_rows ? replicate(comm, training)
                                      : whole_distinct_rows(comm, std::move(training));
  arrange_rows(comm, pool.table);
  list_sampling_units(comm, pool);
  pool.test_first_duplicates = pool.first_duplicates =
      shared_first_duplicates(comm, pool.table, pool.table);
  if (test) {
    pool.fixed_test = whole_distinct_rows(comm, std::move(*test));
    arrange_rows(comm, *pool.fixed_test);
    pool.test_first_duplicates = shared_first_duplicates(comm, pool.table, *pool.fixed_test);
  }
  return pool;
}

std::uint64_t fingerprint(const Pool& pool) {
  const std::uint64_t print = fingerprint(pool.table, pool.units.size());
  return pool.fixed_test ? fingerprint(*pool.fixed_test, print) : print;
}

}  // namespace leanset
