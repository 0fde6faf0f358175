// Chooses between the tree and brute force, which affects only the speed.
//
// Brute force reads every cell, but each one several times faster than the tree does. So queries
// start in the tree, and once they have read more cells on average than brute force would in the
// same time, it takes the rest.

#include "neighbours/search.hpp"

#include <algorithm>

namespace leanset {
namespace {

/// Brute force reads about this many cells while the tree reads one.
constexpr std::size_t brute_force_speedup = 8;
/// What else brute force spends on a query, as the cells that the tree reads in that time.
constexpr std::size_t brute_force_overhead = 1 << 14;
/// Fewer queries than this do not repay quantising the rows.
constexpr std::size_t fewest_queries = 16;
/// The tree may overspend by this many queries' cells, so that one outlier does not end its use.
constexpr std::size_t spare_queries = 4;
constexpr std::size_t most_queries_between_checks = 64;

}  // namespace

void find_nearest(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest) {
  if (tree.rows.empty()) return;
  if (tree.nodes.empty()) return search_by_brute_force(tree, queries, nearest);
  const std::size_t width = tree.space.width();
  const std::size_t cells_per_query =
      tree.points.size() / brute_force_speedup + brute_force_overhead;
  std::size_t cells_read = 0;
  for (std::size_t done = 0; done < nearest.size();) {
    const std::size_t left = nearest.size() - done;
    if (left >= fewest_queries && cells_read > (done + spare_queries) * cells_per_query) {
      return search_by_brute_force(tree, queries.subspan(done * width), nearest.subspan(done));
    }
    const std::size_t count = std::min({done / 2 + 1, most_queries_between_checks, left});
    cells_read += search_tree(tree, queries.subspan(done * width, count * width),
                              nearest.subspan(done, count));
    done += count;
  }
}

}  // namespace leanset
