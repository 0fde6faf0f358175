#include "reduce/guard.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/assert.hpp"
#include "reduce/prototypes.hpp"

// A row's nearest enemy is the nearest prototype of another class. Here it counts only if one of
// the two classes is rare. A row has its margin if that enemy is at least twice as far away as the
// nearest prototype of its own class.

namespace leanset {
namespace {

/// In a class with less weight, one row is more than a hundredth of its recall.
constexpr Weight rare_below = 100;
/// The margin, as a ratio of squared distances.
constexpr double safe_ratio = 0.25;
/// An enemy counts only if it is among so many nearest prototypes.
constexpr Weight prototypes_searched = 4;

struct Enemy {
  Row prototype = no_row;
  float distance = 0;
};

/// The row's nearest enemy, or none if the row has its margin.
Enemy enemy_within_margin(const Table& table, std::span<const Weight> totals, Row row,
                          std::span<const Neighbour> nearest) {
  const ClassId label = table.labels[row];
  double own_distance = INFINITY;
  std::pair<double, Row> enemy{INFINITY, no_row};
  for (const Neighbour& found : nearest) {
    const ClassId other = table.labels[found.row];
    if (other == label) {
      own_distance = std::min(own_distance, found.distance);
    } else if (std::min(totals[label], totals[other]) < rare_below) {
      enemy = std::min(enemy, {found.distance, found.row});
    }
  }
  const auto [distance, prototype] = enemy;
  if (prototype == no_row || own_distance <= safe_ratio * distance) return {};
  return {prototype, static_cast<float>(distance)};
}

/// Of the rows that lack their margin from one enemy, the nearest of each class becomes a
/// prototype. Returns all the rows that lacked it, to be tried again.
std::vector<Row> widen_margins(const Communicator& comm, const Table& table,
                               std::span<const Extent> whole, std::span<const Weight> totals,
                               std::span<const Row> rows, std::vector<Row>& prototypes) {
  const std::vector<Enemy> enemies =
      map_neighbours(comm, space_of(table, prototypes, whole), table, once_each(prototypes), rows,
                     prototypes_searched, [&](Row row, std::span<const Neighbour> nearest) {
                       return enemy_within_margin(table, totals, row, nearest);
                     });

  using EnemyAndClass = std::pair<Row, ClassId>;
  using DistanceAndRow = std::pair<float, Row>;
  std::map<EnemyAndClass, DistanceAndRow> nearest;
  std::vector<Row> lacking;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const Row row = rows[at];
    const Enemy& enemy = enemies[at];
    if (enemy.prototype == no_row || std::ranges::binary_search(prototypes, row)) continue;
    lacking.push_back(row);
    const DistanceAndRow own(enemy.distance, row);
    const auto [entry, is_first] = nearest.try_emplace({enemy.prototype, table.labels[row]}, own);
    if (!is_first) entry->second = std::min(entry->second, own);
  }
  for (const auto& [key, found] : nearest) prototypes.push_back(found.second);
  std::ranges::sort(prototypes);
  return lacking;
}

}  // namespace

void guard_rare_classes(const Communicator& comm, const Table& table, std::span<const Extent> whole,
                        std::span<const Row> targets, std::vector<Row>& prototypes) {
  LEANSET_ASSERT(std::ranges::is_sorted(prototypes));
  const std::vector<Weight> totals = class_weights(table);
  std::vector<Row> rare;
  std::vector<Row> common;
  for (const Row row : targets) {
    (totals[table.labels[row]] < rare_below ? rare : common).push_back(row);
  }
  if (rare.empty()) return;
  // Each round makes prototypes of some of the rows that it returns, so the rounds come to an end.
  for (std::vector<Row> rows : {rare, common}) {
    while (!rows.empty()) rows = widen_margins(comm, table, whole, totals, rows, prototypes);
  }
}

}  // namespace leanset
