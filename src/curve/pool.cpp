#include "leanset/curve/pool.hpp"

#include <algorithm>
#include <numeric>

#include "leanset/parallel/node_memory.hpp"
#include "leanset/table/distinct.hpp"
#include "leanset/table/fingerprint.hpp"

namespace leanset {
namespace {

Array<Row> twins_on_node(const Communicator& comm, const Table& training, const Table& test) {
  return share_on_node<Row>(
      comm, comm.is_node_leader() ? first_twins(training, test) : std::vector<Row>());
}

void issue_tickets(const Communicator& comm, Pool& pool) {
  const Table& table = pool.table;
  const auto tickets_of = [&](Row row) { return pool.has_weighted_rows ? 1 : table.weight(row); };
  pool.tickets_by_class.resize(table.classes.size());
  for (Row row = 0; row < table.rows(); ++row) {
    pool.tickets_by_class[table.labels[row]] += tickets_of(row);
  }
  std::vector<Weight> next(table.classes.size() + 1);
  std::partial_sum(pool.tickets_by_class.begin(), pool.tickets_by_class.end(), next.begin() + 1);
  pool.tickets = fill_on_node<Row>(comm, next.back(), [&](std::span<Row> tickets) {
    if (!comm.is_node_leader()) return;
    for (Row row = 0; row < table.rows(); ++row) {
      std::fill_n(&tickets[next[table.labels[row]]], tickets_of(row), row);
      next[table.labels[row]] += tickets_of(row);
    }
  });
}

}  // namespace

Pool make_pool(const Communicator& comm, Shard training, std::optional<Shard> test) {
  Pool pool;
  const auto is_heavy = [](Weight weight) { return weight > 1; };
  pool.has_weighted_rows = comm.sum(std::ranges::count_if(training.table.weights, is_heavy)) > 0;
  training.table.asides.clear();
  pool.table = pool.has_weighted_rows ? replicate(comm, training)
                                      : whole_distinct_rows(comm, std::move(training));
  issue_tickets(comm, pool);
  pool.test_twins = pool.twins = twins_on_node(comm, pool.table, pool.table);
  if (test) {
    pool.fixed_test = whole_distinct_rows(comm, std::move(*test));
    pool.test_twins = twins_on_node(comm, pool.table, *pool.fixed_test);
  }
  return pool;
}

std::uint64_t fingerprint(const Pool& pool) {
  const std::uint64_t print = fingerprint(pool.table, pool.tickets.size());
  return pool.fixed_test ? fingerprint(*pool.fixed_test, print) : print;
}

}  // namespace leanset
