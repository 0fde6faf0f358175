#include "reduce/guard.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <tuple>

#include "reduce/kept_rows.hpp"

namespace leanset {
namespace {

/// In a class with less weight, one row is more than a hundredth of its recall.
constexpr Weight rare_below = 100;
/// Of squared distances: a row is safe if it is twice as far from a rival as from its own class.
constexpr float safe_ratio = 0.25;
/// A rival counts only if it is among so many nearest kept rows.
constexpr Weight kept_rows_in_sight = 4;

/// Keeps, for each rival and each class that it threatens, the row in most danger. Returns the
/// other rows that were not safe.
std::vector<Row> keep_most_exposed(const Communicator& comm, const Table& table,
                                   std::span<const Extent> whole, std::span<const Weight> totals,
                                   std::span<const Row> asked, std::vector<Row>& kept) {
  const auto find_rival = [&](Row row, std::span<const Neighbour> nearest, std::span<Row> answer) {
    const ClassId label = table.labels[row];
    double own = INFINITY;
    std::pair<double, Row> rival{INFINITY, no_row};
    for (const Neighbour& found : nearest) {
      const ClassId other = table.labels[found.row];
      if (other == label) {
        own = std::min(own, found.distance);
      } else if (std::min(totals[label], totals[other]) < rare_below) {
        rival = std::min(rival, {found.distance, found.row});
      }
    }
    if (rival.second == no_row || own <= safe_ratio * rival.first) return;
    answer[0] = rival.second;
    answer[1] = std::bit_cast<Row>(static_cast<float>(rival.first));
  };
  const std::vector<Row> answers = ask_neighbours(comm, space_of(table, kept, whole), table,
                                                  {kept, std::vector<Weight>(kept.size(), 1)},
                                                  asked, kept_rows_in_sight, 2, find_rival);

  std::vector<Row> unsafe;
  std::map<std::pair<Row, ClassId>, std::pair<float, Row>> closest;
  for (std::size_t at = 0; at < asked.size(); ++at) {
    const Row row = asked[at];
    if (answers[2 * at] == no_row || std::ranges::binary_search(kept, row)) continue;
    unsafe.push_back(row);
    const std::pair offer(std::bit_cast<float>(answers[2 * at + 1]), row);
    auto& best = closest.try_emplace({answers[2 * at], table.labels[row]}, offer).first->second;
    best = std::min(best, offer);
  }
  for (const auto& [threat, best] : closest) kept.push_back(best.second);
  std::ranges::sort(kept);
  return unsafe;
}

}  // namespace

void guard_rare_classes(const Communicator& comm, const Table& table, std::span<const Extent> whole,
                        std::span<const Row> judges, std::vector<Row>& kept) {
  const std::vector<Weight> totals = class_weights(table);
  std::vector<Row> rare;
  std::vector<Row> common;
  for (const Row row : judges)
    (totals[table.labels[row]] < rare_below ? rare : common).push_back(row);
  if (rare.empty()) return;
  for (std::vector<Row> asked : {rare, common}) {
    while (!asked.empty()) asked = keep_most_exposed(comm, table, whole, totals, asked, kept);
  }
}

}  // namespace leanset
