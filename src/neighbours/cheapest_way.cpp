#include <algorithm>
#include <limits>

#include "neighbours/tree.hpp"

namespace leanset {
namespace {

/// Getting the rows ready for a sweep costs as much as sweeping them with this many queries.
constexpr double sweep_overhead = 24;
/// The queries that are scanned before the cost is looked at again.
constexpr std::size_t scanned_at_once = 64;

/// What a way has cost so far.
struct Spent {
  double work = 0;
  double queries = 0;

  double per_query() const { return work / queries; }
};

}  // namespace

double sweep_work(const Space& space, std::int64_t rows) {
  // Besides the rows' cells, there are those that have to be measured exactly.
  const auto width = static_cast<double>(space.width());
  return static_cast<double>(rows) * (width / 20 + 0.5) + 50 * (width + 100);
}

double scan_work(const Tree& tree) {
  const auto axes = static_cast<double>(tree.bands.axes.size());
  return static_cast<double>(tree.rows.size()) * (axes / 45 + 0.1) + 20 * axes;
}

void search_cheapest_way(const Tree& tree, std::span<const double> queries,
                         std::span<Nearest> nearest) {
  if (tree.rows.empty()) return;
  const std::size_t width = tree.space.width();
  const double per_swept_query = sweep_work(tree.space, tree.rows.size());
  // The tree is left when it has cost more than the next best way would have. It starts with
  // some credit, so that one hard query does not end its use.
  Spent descents{0, tree.nodes.empty() ? 0.0 : 8.0};
  Spent scans{std::numeric_limits<double>::infinity(), scanned_at_once};
  if (!tree.bands.of_rows.empty()) {
    scans.work = scans.queries * (scan_work(tree) + 10 * measuring_work(tree.space));
  }
  double usual_reach = static_cast<double>(tree.space.features().size()) / 8;
  Nearest before;
  while (!nearest.empty()) {
    const double by_sweep =
        per_swept_query * (1 + tree.rounded.empty() * sweep_overhead / nearest.size());
    const double credit = std::min(by_sweep, scans.per_query()) * descents.queries - descents.work;
    std::size_t count = 1;
    if (credit > 0) {
      before = nearest.front();
      const auto allowed = static_cast<std::size_t>(credit);
      const std::size_t work = descend(tree, queries.data(), nearest.front(), allowed);
      descents.work += work;
      usual_reach = std::min<double>(nearest.front().reach(), width);
      if (work > allowed) {
        nearest.front() = before;
        continue;
      }
      ++descents.queries;
    } else if (scans.per_query() < by_sweep) {
      count = std::min(scanned_at_once, nearest.size());
      scans.work += scan(tree, queries, nearest.first(count), usual_reach);
      scans.queries += count;
    } else {
      return sweep(tree, queries, nearest);
    }
    queries = queries.subspan(count * width);
    nearest = nearest.subspan(count);
  }
}

}  // namespace leanset
