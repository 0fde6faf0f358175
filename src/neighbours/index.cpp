#include "neighbours/index.hpp"

#include <algorithm>
#include <numeric>

#include "neighbours/inverted_index.hpp"
#include "neighbours/partition.hpp"
#include "neighbours/search.hpp"

namespace leanset {
namespace {

/// A tree of so many cells stays in the cache, whatever the order of the queries.
constexpr std::size_t cached_cells = 1 << 16;
/// Queries among this many near ones visit much the same nodes, so their order matters little.
constexpr std::size_t nearby_queries = 128;
/// A batch of queries should find no more rows than this, so that they stay in the cache.
constexpr Weight cached_neighbours = 1 << 17;
/// Brute force quantises a tree's rows again for each batch, which takes this many queries to
/// repay.
constexpr std::size_t fewest_in_batch = 256;

}  // namespace

NeighbourIndex::NeighbourIndex(const Communicator& comm, const Space& space, const Table& table,
                               const Sample& sample) {
  Tree tree{space};
  if (space.many_valued_axes().empty() || sample.rows.empty()) {
    tree = index_rows(comm, space, table, sample);
  } else {
    inverted_ = std::make_shared<InvertedIndex>(comm, table, sample, tree);
  }
  tree_ = std::make_shared<Tree>(std::move(tree));
}

std::size_t NeighbourIndex::bytes_per_row(const Space& space) {
  return space.width() * (sizeof(double) + sizeof(float)) + sizeof(Row) + sizeof(Weight);
}

std::size_t NeighbourIndex::batch_size(const Space& space) {
  constexpr std::size_t most_numbers = 1 << 21;
  return std::clamp<std::size_t>(most_numbers / space.width(), fewest_in_batch, 4096);
}

std::span<const Row> NeighbourIndex::rows() const {
  return inverted_ ? inverted_->rows() : tree_->rows.span();
}

const double* NeighbourIndex::point_of(const Neighbour& neighbour,
                                       std::vector<double>& room) const {
  const std::size_t width = tree_->space.width();
  const double* const point = &tree_->points[neighbour.place * width];
  if (!inverted_) return point;
  room.assign(point, point + width);
  inverted_->restore_codes(neighbour.row, room);
  return room.data();
}

void NeighbourIndex::search(std::span<const double> queries, std::span<Nearest> nearest,
                            std::size_t listed) const {
  if (inverted_) return inverted_->search(*tree_, queries, nearest, listed);
  find_nearest(*tree_, queries, nearest);
}

void NeighbourIndex::for_each_nearest(const Table& table, std::span<const Row> rows, Weight k,
                                      const Use& use, std::span<const double> reaches) const {
  const Space& space = tree_->space;
  std::vector<Row> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  if (tree_->cells.size() > cached_cells && rows.size() > batch_size(space)) {
    order = nearby_order(space, table, rows);
  }
  const std::size_t most_queries =
      std::clamp<std::size_t>(cached_neighbours / k, fewest_in_batch, batch_size(space));
  std::vector<Nearest> nearest;
  std::vector<Row> batch;
  std::vector<double> queries;
  for (std::span<const Row> left = order; !left.empty(); left = left.subspan(batch.size())) {
    batch.resize(std::min(most_queries, left.size()));
    nearest.resize(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i] = rows[left[i]];
      nearest[i].reset(k, reaches.empty() ? Nearest::anywhere : reaches[left[i]]);
    }
    space.locate(table, batch, queries);
    search(queries, nearest, k);
    for (std::size_t i = 0; i < batch.size(); ++i) use(left[i], nearest[i].found());
  }
}

std::vector<Row> nearby_order(const Space& space, const Table& table, std::span<const Row> rows) {
  return partition_rows(space, table, rows, nearby_queries).order;
}

}  // namespace leanset
