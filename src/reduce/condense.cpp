#include "leanset/reduce/condense.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "leanset/table/distinct.hpp"
#include "reduce/guard.hpp"
#include "reduce/kept_rows.hpp"
#include "reduce/prune.hpp"

namespace leanset {
namespace {

/// The other copies that vote on whether a row is outvoted (Wilson, 1972).
constexpr Weight voters = 3;

/// Of rows with equal features, 1-NN can only get the heaviest right.
std::vector<Row> winnable_rows(const Table& table) {
  RowGroups groups = group_by_features(table);
  std::vector<Row> winners = std::move(groups.first_row);
  for (Row row = 0; row < table.rows(); ++row) {
    Row& winner = winners[groups.group_of_row[row]];
    if (std::pair(table.weight(row), table.labels[winner]) >
        std::pair(table.weight(winner), table.labels[row])) {
      winner = row;
    }
  }
  std::sort(winners.begin(), winners.end());
  return winners;
}

/// The rows whose class no other class outweighs among their nearest other copies.
std::vector<Row> not_outvoted(const Communicator& comm, const Table& table,
                              std::span<const Extent> whole, std::span<const Row> rows) {
  std::vector<Weight> votes(table.classes.size());
  std::vector<Row> left = ask_neighbours(
      comm, Space(Norm::euclidean, table, whole), table, all_rows(table), rows, voters + 1, 1,
      [&](Row row, std::span<const Neighbour> neighbours, std::span<Row> answer) {
        std::fill(votes.begin(), votes.end(), 0);
        for (const Neighbour& found : neighbours) {
          votes[table.labels[found.row]] += found.weight - (found.row == row);
        }
        if (votes[table.labels[row]] == *std::max_element(votes.begin(), votes.end()))
          answer[0] = row;
      });
  std::erase(left, no_row);
  return left;
}

/// Each class's floor: its heaviest rows, judges first.
std::vector<Row> first_rows(const Table& table, std::span<const Row> judges, std::int64_t floor) {
  std::vector<bool> is_judge(table.rows());
  for (const Row row : judges) is_judge[row] = true;
  std::vector<Row> first;
  for (Sample& members : rows_by_class(table)) {
    std::vector<Row>& rows = members.rows;
    const auto end = rows.begin() + std::min<std::int64_t>(floor, rows.size());
    std::partial_sort(rows.begin(), end, rows.end(), [&](Row a, Row b) {
      return std::tuple(bool(is_judge[a]), table.weight(a), b) >
             std::tuple(bool(is_judge[b]), table.weight(b), a);
    });
    first.insert(first.end(), rows.begin(), end);
  }
  std::sort(first.begin(), first.end());
  return first;
}

/// Keeps more rows until 1-NN gets every judge right. In a round, each kept row's cell gives up
/// its heaviest wrong row of each class; the next round asks only those that were wrong.
void grow(const Communicator& comm, const Table& table, std::span<const Extent> whole,
          std::span<const Row> judges, std::vector<Row>& kept) {
  std::vector<Row> asked(judges.begin(), judges.end());
  for (;;) {
    const std::vector<Row> nearest =
        nearest_kept(comm, space_of(table, kept, whole), table, kept, asked, 1);
    std::vector<Row> wrong;
    std::map<std::pair<Row, ClassId>, Row> heaviest;
    for (std::size_t i = 0; i < asked.size(); ++i) {
      const Row row = asked[i];
      if (table.labels[nearest[i]] == table.labels[row]) continue;
      if (std::binary_search(kept.begin(), kept.end(), row)) continue;
      wrong.push_back(row);
      Row& best = heaviest.try_emplace({nearest[i], table.labels[row]}, row).first->second;
      if (table.weight(row) > table.weight(best)) best = row;
    }
    if (wrong.empty() && asked.size() == judges.size()) return;
    for (const auto& [cell, row] : heaviest) kept.push_back(row);
    std::sort(kept.begin(), kept.end());
    if (wrong.empty()) wrong.assign(judges.begin(), judges.end());
    asked = std::move(wrong);
  }
}

/// Gives every row's weight to the nearest kept row of its class, the first of them on a tie.
Sample gather_weights(const Communicator& comm, const Table& table, std::span<const Extent> whole,
                      std::vector<Row> kept) {
  const Space space = space_of(table, kept, whole);
  std::vector<Weight> gathered(table.rows());
  for (const Sample& members : rows_by_class(table)) {
    std::vector<Row> heirs;
    std::vector<Row> dropped;
    std::ranges::set_intersection(members.rows, kept, std::back_inserter(heirs));
    std::ranges::set_difference(members.rows, kept, std::back_inserter(dropped));
    const std::vector<Row> heir = nearest_kept(comm, space, table, heirs, dropped, 1);
    for (std::size_t i = 0; i < dropped.size(); ++i) gathered[heir[i]] += table.weight(dropped[i]);
  }
  Sample sample{std::move(kept)};
  for (const Row row : sample.rows) sample.weights.push_back(table.weight(row) + gathered[row]);
  return sample;
}

}  // namespace

Sample condense(const Communicator& comm, const Table& distinct, const CondenseOptions& options) {
  return prune_kept_rows(comm, distinct, grow_kept_rows(comm, distinct, options), options);
}

Grown grow_kept_rows(const Communicator& comm, const Table& distinct,
                     const CondenseOptions& options) {
  const std::vector<Extent> whole = extents_of(distinct);
  std::vector<Row> judges = winnable_rows(distinct);
  if (options.drop_outvoted) judges = not_outvoted(comm, distinct, whole, judges);

  std::vector<Row> kept = first_rows(distinct, judges, options.min_per_class);
  grow(comm, distinct, whole, judges, kept);
  return {std::move(judges), std::move(kept)};
}

Sample prune_kept_rows(const Communicator& comm, const Table& distinct, Grown grown,
                       const CondenseOptions& options) {
  prune(comm, distinct, grown.judges, options, grown.kept);
  if (options.guard_rare) guard_rare_classes(comm, distinct, grown.judges, grown.kept);
  return gather_weights(comm, distinct, extents_of(distinct), std::move(grown.kept));
}

}  // namespace leanset
