#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/joined.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// Which rows go to which rank: rank r gets `rows[starts[r]]` up to `rows[starts[r + 1]]`.
struct Routes {
  std::span<const Row> rows;
  std::vector<std::size_t> starts;

  template <class T>
  std::span<const T> part(std::span<const T> values, int rank) const {
    return values.subspan(starts[rank], starts[rank + 1] - starts[rank]);
  }
};

/// Sends one value for each routed row, and returns those that arrive, in rank order.
template <Plain T>
std::vector<T> exchange_values(const Communicator& comm, const Routes& routes,
                               std::span<const T> values) {
  std::vector<std::span<const T>> outgoing(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) outgoing[rank] = routes.part(values, rank);
  return joined(comm.all_to_all(outgoing));
}

/// The routes on which a value for each row that arrived goes back to its sender. They name no
/// rows.
Routes reversed(const Communicator& comm, const Routes& routes);

/// Sends a shard's column along the routes. Numbers travel with the entries that they use.
Column exchange_column(const Communicator& comm, const Routes& routes, const Column& column);

/// These rows of a numeric column, with a dictionary of only their values.
Column take_numbers(const Column& column, std::span<const Row> rows);

}  // namespace leanset
