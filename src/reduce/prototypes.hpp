#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "base/joined.hpp"
#include "neighbours/index.hpp"

// Searches among prototypes, the rows of a table that condensing keeps for 1-NN. All ranks hold the
// table whole, share the queries and get all the answers.

namespace leanset {

inline constexpr Row no_row = ~Row{0};

/// `describe(query, neighbours)` for each query, given its k nearest copies in `among`. If there
/// are `reaches`, one for each query, nothing beyond them is sought.
template <class Describe,
          Plain Answer = std::invoke_result_t<Describe, Row, std::span<const Neighbour>>>
std::vector<Answer> map_neighbours(const Communicator& comm, const Space& space, const Table& table,
                                   const Sample& among, std::span<const Row> queries, Weight k,
                                   Describe describe, std::span<const double> reaches = {}) {
  const Run own = comm.part_of(queries.size());
  std::vector<Answer> answers(own.count);
  const auto use = [&](std::size_t at, std::span<const Neighbour> neighbours) {
    answers[at] = describe(queries[own.first + at], neighbours);
  };
  NeighbourIndex(comm, space, table, among)
      .for_each_nearest(table, queries.subspan(own.first, own.count), k, use,
                        reaches.empty() ? reaches : reaches.subspan(own.first, own.count));
  return joined(comm.all_gather(answers));
}

/// These rows, each with a weight of 1.
Sample once_each(std::span<const Row> rows);

/// The space in which knn measures once it is trained on these rows. `whole` is the table's
/// extents.
Space space_of(const Table& table, std::span<const Row> rows, std::span<const Extent> whole);

/// A prototype as a query sees it, the nearest being the least. Among tied ones those of other
/// classes come first, so a query counts as right only if no vote can fail it.
struct Match {
  double distance = Nearest::anywhere;
  bool same_class = true;
  Row prototype = no_row;

  auto operator<=>(const Match&) const = default;
};

/// Each query's first match among the prototypes.
std::vector<Match> nearest_prototype(const Communicator& comm, const Space& space,
                                     const Table& table, std::span<const Row> prototypes,
                                     std::span<const Row> queries,
                                     std::span<const double> reaches = {});

/// A query's nearest prototypes, in the order of their matches, filled up with `no_row`.
using NearestFew = std::array<Row, 4>;
std::vector<NearestFew> nearest_few_prototypes(const Communicator& comm, const Space& space,
                                               const Table& table, std::span<const Row> prototypes,
                                               std::span<const Row> queries);

}  // namespace leanset
