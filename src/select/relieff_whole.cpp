// ReliefF for data whose index fits a host: each host has a tree for each class, and all ranks take
// batches of queries as they come free.

#include <algorithm>

#include "neighbours/index.hpp"
#include "parallel/map.hpp"
#include "select/relieff.hpp"
#include "select/tied_neighbours.hpp"
#include "table/by_class.hpp"

namespace leanset {
namespace {

/// Some queries, and room for their neighbours.
struct QueryBatch {
  std::span<const Row> rows;
  std::vector<Query> queries;
  std::vector<double> points;
  std::vector<Nearest> nearest;
};

void add_class(const NeighbourIndex& index, ClassId label, const TiedNeighbours& tied,
               QueryBatch& batch, ReliefSums& sums) {
  const std::size_t count = batch.queries.size();
  const std::size_t width = batch.points.size() / count;
  batch.nearest.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    batch.nearest[i].reset(ReliefSums::places(batch.queries[i], label));
  }
  index.search(batch.points, batch.nearest);

  std::vector<Neighbour> pooled;
  std::vector<double> room;
  for (std::size_t i = 0; i < count; ++i) {
    const double* const query = &batch.points[i * width];
    const double factor = sums.factor(batch.queries[i], label);
    const Places places = batch.nearest[i].places();
    for (const Neighbour& found : tied.pool(batch.rows[i], batch.nearest[i].found(), pooled)) {
      sums.add(batch.queries[i], query, index.point_of(found, room),
               factor * places.held_by(found.distance, found.weight));
    }
  }
}

}  // namespace

void add_terms_from_whole_index(const ReliefJob& job) {
  const Table table = replicate(job.comm, job.distinct);
  const std::vector<Query> query_of_row = job.draw.queries_of(table);
  const TiedNeighbours tied(job.space, table);
  std::vector<NeighbourIndex> indexes;
  // Queries go in the order of their own index, so that each finds the last one's nodes cached.
  std::vector<Row> order;
  for (const Sample& members : rows_by_class(table)) {
    for (const Row row : indexes.emplace_back(job.comm, job.space, table, members).rows()) {
      if (query_of_row[row].mass > 0) order.push_back(row);
    }
  }

  // Many batches balance the ranks, and long ones keep each class's nodes in the cache.
  const std::size_t size =
      std::min(std::max<std::size_t>(order.size() / (64 * job.comm.size()), 512),
               NeighbourIndex::batch_size(job.space));
  const std::size_t batches = (order.size() + size - 1) / size;
  QueryBatch batch;
  parallel_for(job.comm, batches, [&](std::size_t item) {
    job.monitor.progress("ReliefF", static_cast<double>(item) / static_cast<double>(batches));
    batch.rows = std::span(order).subspan(item * size, std::min(size, order.size() - item * size));
    batch.queries.clear();
    for (const Row row : batch.rows) batch.queries.push_back(query_of_row[row]);
    job.space.locate(table, batch.rows, batch.points);
    for (std::size_t label = 0; label < indexes.size(); ++label) {
      add_class(indexes[label], label, tied, batch, job.sums);
    }
  });
  job.monitor.progress("ReliefF", 1);
}

}  // namespace leanset
