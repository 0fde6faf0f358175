#pragma once

#include <compare>
#include <cstddef>
#include <span>
#include <vector>

#include "neighbours/index.hpp"

namespace leanset {

inline constexpr Row no_row = ~Row{0};

/// Searches `among` for the k nearest copies to each query, within its reach if there are
/// `reaches`, and has `describe(query, neighbours, answer)` write `length` values about it, which
/// start as `none`. The ranks share the work, and all get all the answers.
template <Plain T = Row>
std::vector<T> ask_neighbours(const Communicator& comm, const Space& space, const Table& table,
                              const Sample& among, std::span<const Row> queries, Weight k,
                              std::size_t length, auto describe, T none = no_row,
                              std::span<const double> reaches = {}) {
  const Run own = comm.part_of(queries.size());
  std::vector<T> answers(own.count * length, none);
  const auto use = [&](std::size_t at, std::span<const Neighbour> neighbours) {
    describe(queries[own.first + at], neighbours, std::span(answers).subspan(at * length, length));
  };
  NeighbourIndex(comm, space, table, among)
      .for_each_nearest(table, queries.subspan(own.first, own.count), k, use,
                        reaches.empty() ? reaches : reaches.subspan(own.first, own.count));
  std::vector<T> all;
  for (const auto& part : comm.all_gather(answers)) all.insert(all.end(), part.begin(), part.end());
  return all;
}

/// The space in which knn measures once it is trained on these rows of the table.
Space space_of(const Table& table, std::span<const Row> rows, std::span<const Extent> whole);

/// A kept row as a query sees it. Among tied rows those of other classes come first, so a query
/// counts as right only if no vote can fail it.
struct Choice {
  double distance = Nearest::anywhere;
  bool agrees = true;
  Row row = no_row;

  auto operator<=>(const Choice&) const = default;
};

/// Replaces each query's choice if one of these newly kept rows comes before it.
void choose_again(const Communicator& comm, const Space& space, const Table& table,
                  std::span<const Row> added, std::span<const Row> queries,
                  std::span<Choice> choices);

/// The rows of each query's first `count` choices, filled up with `no_row`.
std::vector<Row> nearest_kept(const Communicator& comm, const Space& space, const Table& table,
                              std::span<const Row> kept, std::span<const Row> queries,
                              std::size_t count);

}  // namespace leanset
