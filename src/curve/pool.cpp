#include "curve/pool.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/random.hpp"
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

void link_duplicates(const Communicator& comm, Pool& pool) {
  const Row rows = pool.table.rows();
  if (std::ranges::equal(pool.first_duplicates, std::views::iota(Row{0}, rows))) return;
  pool.next_duplicates = fill_on_host<Row>(comm, rows, [&](std::span<Row> next) {
    if (!comm.is_host_leader()) return;
    std::ranges::fill(next, rows);
    for (Row row = rows; row-- > 0;) {
      const Row first = pool.first_duplicates[row];
      if (first != row) next[row] = std::exchange(next[first], row);
    }
  });
}

void leave_out_test_duplicates(const Communicator& comm, Pool& pool, Table& test) {
  std::vector<Row> kept;
  for (Row row = 0; row < test.rows(); ++row) {
    if (pool.test_first_duplicates[row] == pool.table.rows()) kept.push_back(row);
  }
  pool.test_rows_left_out = static_cast<Weight>(test.rows() - kept.size());
  if (pool.test_rows_left_out == 0) return;
  test = take_rows_on_host(comm, std::move(test), kept);
  pool.test_first_duplicates = share_on_host<Row>(
      comm, std::vector<Row>(comm.is_host_leader() ? kept.size() : 0, pool.table.rows()));
}

Table whole_rows(const Communicator& comm, Shard shard, Duplicates duplicates) {
  if (duplicates == Duplicates::keep) return whole_distinct_rows(comm, std::move(shard));
  Shard distinct = distinct_rows(comm, std::move(shard));
  distinct.table.weights = std::vector<Weight>(distinct.table.rows(), 1);
  return replicate(comm, std::move(distinct));
}

}  // namespace

Pool make_pool(const Communicator& comm, Shard training, std::optional<Shard> test,
               Duplicates duplicates) {
  Pool pool{.duplicates = duplicates};
  const bool count_once = duplicates == Duplicates::once;
  const auto is_heavy = [](Weight weight) { return weight > 1; };
  pool.has_weighted_rows =
      !count_once && comm.sum(std::ranges::count_if(training.table.weights, is_heavy)) > 0;
  training.table.metadata.clear();
  pool.table = pool.has_weighted_rows ? replicate(comm, training)
                                      : whole_rows(comm, std::move(training), duplicates);
  arrange_rows(comm, pool.table);
  list_sampling_units(comm, pool);
  pool.test_first_duplicates = pool.first_duplicates =
      shared_first_duplicates(comm, pool.table, pool.table);
  if (test) {
    pool.test_rows_as_read = class_weights(test->table);
    comm.sum_each(pool.test_rows_as_read);
    pool.fixed_test = whole_rows(comm, std::move(*test), duplicates);
    arrange_rows(comm, *pool.fixed_test);
    pool.test_first_duplicates = shared_first_duplicates(comm, pool.table, *pool.fixed_test);
    if (count_once) leave_out_test_duplicates(comm, pool, *pool.fixed_test);
  } else if (count_once) {
    link_duplicates(comm, pool);
  }
  return pool;
}

std::uint64_t fingerprint(const Pool& pool) {
  std::uint64_t print = fingerprint(pool.table, pool.units.size());
  if (pool.fixed_test) print = fingerprint(*pool.fixed_test, print);
  if (!pool.population) return print;
  for (const Weight units : pool.population->units_by_class) print = Random(print, units).bits();
  for (const Weight weight : pool.population->test_weights) print = Random(print, weight).bits();
  return Random(print, pool.population->limit).bits();
}

}  // namespace leanset
