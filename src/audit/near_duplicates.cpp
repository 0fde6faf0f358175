// Two rows are near if they have the same class and categories, and their numbers lie within a
// small Euclidean distance. Counters span many orders of magnitude, so a number is replaced by
// its signed logarithm, and the index scales each feature's range to 1.
//
// A row is a near-duplicate if one of its few nearest rows is near and earlier. In a dense cluster,
// all those few may be later ones. Such rows are searched again among the rows that are left, and
// each round removes most of the cluster.

#include "audit/near_duplicates.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "neighbours/index.hpp"
#include "parallel/host_memory.hpp"
#include "parallel/map.hpp"

namespace leanset {
namespace {

constexpr double near_distance = 0.01;
/// The row itself is one of them.
constexpr Weight neighbours_sought = 5;

Table with_logarithms_and_class(const Communicator& comm, Table table) {
  for (Column& column : table.features) {
    if (!column.is_numeric()) continue;
    const Array<double> numbers = column.numbers;
    column.numbers = fill_on_host<double>(comm, numbers.size(), [&](std::span<double> logarithms) {
      const Run part = part_on_host(comm, numbers.size());
      for (std::uint64_t code = part.first; code < part.end(); ++code) {
        logarithms[code] = std::copysign(std::log1p(std::abs(numbers[code])), numbers[code]);
      }
    });
  }
  std::vector<std::string> words{""};
  words.insert(words.end(), table.classes.begin(), table.classes.end());
  const Codes codes = Codes::make(words.size(), table.rows(),
                                  [&](std::size_t row) { return table.labels[row] + 1; });
  table.features.push_back({.words = std::move(words), .codes = codes});
  return table;
}

enum class RowStatus : std::uint8_t { alone, first, undecided, near_duplicate };

struct Searched {
  RowStatus status = RowStatus::alone;
  NearDuplicate found;
};

Searched judge_neighbours(const Table& table, Row row, std::span<const Neighbour> neighbours) {
  const Neighbour* best = nullptr;
  const auto rank_of = [&](const Neighbour& one) {
    return std::pair(one.distance, table.source_rows[one.row]);
  };
  for (const Neighbour& one : neighbours) {
    if (table.source_rows[one.row] >= table.source_rows[row]) continue;
    if (!best || rank_of(one) < rank_of(*best)) best = &one;
  }
  if (best) return {RowStatus::near_duplicate, {row, best->row, std::sqrt(best->distance)}};
  if (std::ssize(neighbours) >= neighbours_sought) return {RowStatus::undecided, {row}};
  return {neighbours.size() > 1 ? RowStatus::first : RowStatus::alone, {row}};
}

}  // namespace

std::vector<NearDuplicate> find_near_duplicates(const Communicator& comm, const Table& table) {
  const Table points = with_logarithms_and_class(comm, table);
  const Space space(Norm::euclidean, points, extents_of(points));
  std::vector<NearDuplicate> found;
  std::vector<Row> firsts;
  std::vector<Row> undecided = all_rows(table).rows;
  for (bool is_first_round = true; !undecided.empty(); is_first_round = false) {
    Sample left{firsts};
    left.rows.insert(left.rows.end(), undecided.begin(), undecided.end());
    std::ranges::sort(left.rows);
    left.weights.assign(left.rows.size(), 1);
    const NeighbourIndex index(comm, space, points, left);
    if (is_first_round) undecided.assign(index.rows().begin(), index.rows().end());

    constexpr std::size_t batch_rows = 1 << 11;
    const auto search_batch = [&](std::size_t batch) {
      const std::span<const Row> rest = std::span(undecided).subspan(batch * batch_rows);
      const std::span<const Row> rows = rest.first(std::min(batch_rows, rest.size()));
      std::vector<Searched> searched(rows.size());
      index.for_each_nearest(
          points, rows, neighbours_sought,
          [&](std::size_t at, std::span<const Neighbour> neighbours) {
            searched[at] = judge_neighbours(table, rows[at], neighbours);
          },
          std::vector<double>(rows.size(), near_distance * near_distance));
      std::erase_if(searched, [](const Searched& one) { return one.status == RowStatus::alone; });
      return searched;
    };
    const auto batches =
        parallel_map(comm, (undecided.size() + batch_rows - 1) / batch_rows, search_batch);
    undecided.clear();
    for (const std::vector<Searched>& batch : batches) {
      for (const auto& [status, one] : batch) {
        if (status == RowStatus::first) firsts.push_back(one.row);
        if (status == RowStatus::undecided) undecided.push_back(one.row);
        if (status == RowStatus::near_duplicate) found.push_back(one);
      }
    }
  }
  return found;
}

}  // namespace leanset
