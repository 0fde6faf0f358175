#include "reduce/kept_rows.hpp"

#include <algorithm>

namespace leanset {
namespace {

Sample once_each(std::span<const Row> rows) {
  return {{rows.begin(), rows.end()}, std::vector<Weight>(rows.size(), 1)};
}

Choice choice_of(const Table& table, Row query, const Neighbour& found) {
  const bool agrees = table.labels[found.row] == table.labels[query];
  return {found.distance * (1 + agrees * tie_tolerance), agrees, found.row};
}

}  // namespace

Space space_of(const Table& table, std::span<const Row> rows, std::span<const Extent> whole) {
  return {Norm::euclidean, table, extents_of(table, rows), whole};
}

void choose_again(const Communicator& comm, const Space& space, const Table& table,
                  std::span<const Row> added, std::span<const Row> queries,
                  std::span<Choice> choices) {
  std::vector<double> reaches(choices.size());
  std::ranges::transform(choices, reaches.begin(), &Choice::distance);
  const auto choose = [&](Row query, std::span<const Neighbour> nearest, std::span<Choice> best) {
    for (const Neighbour& found : nearest)
      best[0] = std::min(best[0], choice_of(table, query, found));
  };
  const std::vector<Choice> offers = ask_neighbours(comm, space, table, once_each(added), queries,
                                                    1, 1, choose, Choice(), reaches);
  for (std::size_t i = 0; i < choices.size(); ++i) choices[i] = std::min(choices[i], offers[i]);
}

std::vector<Row> nearest_kept(const Communicator& comm, const Space& space, const Table& table,
                              std::span<const Row> kept, std::span<const Row> queries,
                              std::size_t count) {
  std::vector<Choice> order;
  return ask_neighbours(
      comm, space, table, once_each(kept), queries, count, count,
      [&](Row query, std::span<const Neighbour> neighbours, std::span<Row> answer) {
        order.clear();
        for (const Neighbour& found : neighbours) order.push_back(choice_of(table, query, found));
        std::sort(order.begin(), order.end());
        for (std::size_t i = 0; i < std::min(count, order.size()); ++i) {
          answer[i] = order[i].row;
        }
      });
}

}  // namespace leanset
