// A search has to look at about the rows that lie within twice the distance of its last neighbour:
// their number, the expansion of Karger and Ruhl ("Finding nearest neighbors in growth-restricted
// metrics", STOC 2002), decides how well any index can prune. It is a small share of the rows in
// traffic, and all of them on many independent features. So with that share s,
//
//   queries = cells_allowed / (s * rows * features),
//
// within fixed limits. s comes from exact distances in a sample, and the index has no part in it.

#include "select/query_budget.hpp"

#include <algorithm>
#include <vector>

#include "base/assert.hpp"
#include "neighbours/search.hpp"
#include "select/queries.hpp"
#include "table/cut_out.hpp"

namespace leanset {
namespace {

constexpr std::int64_t most_queries = 250'000;
/// A term lies between -1 and 1, so this many keep a standard error under about 0.03.
constexpr std::int64_t fewest_queries = 1'000;
/// The cells that all queries together may be compared with: a minute or two of one core.
constexpr double cells_allowed = 5e11;
/// The share is measured among about this many rows, around the first `probes` of them.
constexpr std::int64_t sampled_rows = 4096;
constexpr std::size_t probes = 64;

/// Rows at even steps through the whole table, whose order is canonical and unrelated to values.
Table sample_rows(const Communicator& comm, const Shard& distinct, std::uint64_t step) {
  std::vector<Row> rows;
  Row first_of_run = 0;
  for (const Run& run : distinct.runs) {
    for (std::uint64_t at = (step - run.first % step) % step; at < run.count; at += step) {
      rows.push_back(first_of_run + at);
    }
    first_of_run += run.count;
  }
  // The shard's dictionaries may be far longer than these rows, and must not travel.
  return replicate(comm, {cut_out(distinct.table, rows), take_rows(comm, distinct, rows).runs});
}

/// The mean share of the rows that lie within twice the distance of a row's k-th nearest other.
double share_nearby(const Space& space, const Table& sample) {
  LEANSET_ASSERT(sample.rows() >= probes);
  std::vector<double> points;
  space.locate(sample, all_rows(sample).rows, points);
  std::vector<double> distances(sample.rows());
  std::int64_t nearby = 0;
  for (std::size_t probe = 0; probe < probes; ++probe) {
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      distances[row] =
          distance_between(space, &points[probe * space.width()], &points[row * space.width()]);
    }
    std::ranges::nth_element(distances, distances.begin() + relief_neighbours);
    const double radius = 2 * distances[relief_neighbours];
    nearby += std::ranges::count_if(distances, [=](double distance) { return distance <= radius; });
  }
  return static_cast<double>(nearby) / static_cast<double>(probes * sample.rows());
}

}  // namespace

std::int64_t default_queries(const Communicator& comm, const Shard& distinct, const Space& space) {
  const std::int64_t rows = comm.sum(std::ssize(distinct.table.labels));
  if (rows <= most_queries) return rows;
  const double share = share_nearby(space, sample_rows(comm, distinct, rows / sampled_rows));
  const double cells = share * static_cast<double>(rows * std::ssize(space.features()));
  return static_cast<std::int64_t>(
      std::clamp<double>(cells_allowed / cells, fewest_queries, most_queries));
}

}  // namespace leanset
