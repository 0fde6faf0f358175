#include "reduce/prototypes.hpp"

#include <algorithm>

namespace leanset {
namespace {

/// knn takes distances within its tolerance as tied, so the query's own class is set back by that.
Match match_of(const Table& table, Row query, const Neighbour& found) {
  const bool same_class = table.labels[found.row] == table.labels[query];
  return {found.distance * (1 + same_class * tie_tolerance), same_class, found.row};
}

}  // namespace

Sample once_each(std::span<const Row> rows) {
  return {{rows.begin(), rows.end()}, std::vector<Weight>(rows.size(), 1)};
}

Space space_of(const Table& table, std::span<const Row> rows, std::span<const Extent> whole) {
  return {Norm::euclidean, table, extents_of(table, rows), whole};
}

std::vector<Match> nearest_prototype(const Communicator& comm, const Space& space,
                                     const Table& table, std::span<const Row> prototypes,
                                     std::span<const Row> queries,
                                     std::span<const double> reaches) {
  const auto first_match = [&](Row query, std::span<const Neighbour> neighbours) {
    Match first;
    for (const Neighbour& found : neighbours)
      first = std::min(first, match_of(table, query, found));
    return first;
  };
  return map_neighbours(comm, space, table, once_each(prototypes), queries, 1, first_match,
                        reaches);
}

std::vector<NearestFew> nearest_few_prototypes(const Communicator& comm, const Space& space,
                                               const Table& table, std::span<const Row> prototypes,
                                               std::span<const Row> queries) {
  std::vector<Match> matches;
  const auto first_matches = [&](Row query, std::span<const Neighbour> neighbours) {
    matches.clear();
    for (const Neighbour& found : neighbours) matches.push_back(match_of(table, query, found));
    std::sort(matches.begin(), matches.end());
    NearestFew few;
    for (std::size_t at = 0; at < few.size(); ++at) {
      few[at] = at < matches.size() ? matches[at].prototype : no_row;
    }
    return few;
  };
  return map_neighbours(comm, space, table, once_each(prototypes), queries,
                        std::tuple_size_v<NearestFew>, first_matches);
}

}  // namespace leanset
