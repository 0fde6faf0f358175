#include "reduce/kept_rows.hpp"

#include <algorithm>
#include <tuple>

namespace leanset {

std::vector<Row> ask_neighbours(const Communicator& comm, const Space& space, const Table& table,
                                const Sample& among, std::span<const Row> queries, Weight k,
                                std::size_t length, const Describe& describe) {
  const NeighbourIndex index(comm, space, table, among);
  const Run own = comm.part_of(queries.size());
  std::vector<Row> answers(own.count * length, no_row);
  index.for_each_nearest(table, queries.subspan(own.first, own.count), k,
                         [&](std::size_t at, std::span<const Neighbour> neighbours) {
                           describe(queries[own.first + at], neighbours,
                                    std::span(answers).subspan(at * length, length));
                         });
  std::vector<Row> all;
  for (const auto& part : comm.all_gather(answers)) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Space space_of(const Table& table, std::span<const Row> rows, std::span<const Extent> whole) {
  return {Norm::euclidean, table, extents_of(table, rows), whole};
}

std::vector<Row> nearest_kept(const Communicator& comm, const Space& space, const Table& table,
                              std::span<const Row> kept, std::span<const Row> queries,
                              std::size_t count) {
  const Sample among{{kept.begin(), kept.end()}, std::vector<Weight>(kept.size(), 1)};
  std::vector<std::tuple<double, bool, Row>> order;
  return ask_neighbours(
      comm, space, table, among, queries, count, count,
      [&](Row query, std::span<const Neighbour> neighbours, std::span<Row> answer) {
        order.clear();
        for (const Neighbour& found : neighbours) {
          const bool agrees = table.labels[found.row] == table.labels[query];
          order.emplace_back(found.distance * (1 + agrees * tie_tolerance), agrees, found.row);
        }
        std::sort(order.begin(), order.end());
        for (std::size_t i = 0; i < std::min(count, order.size()); ++i) {
          answer[i] = std::get<Row>(order[i]);
        }
      });
}

}  // namespace leanset
