#include <algorithm>

#include "leanset/neighbours/index.hpp"
#include "leanset/parallel/work_queue.hpp"
#include "select/relieff.hpp"

namespace leanset {
namespace {

struct Place {
  Row place;
  ClassId label;
};

/// Some queries, and room for their neighbours.
struct Batch {
  std::vector<Query> queries;
  std::vector<double> points;
  std::vector<Nearest> nearest;
};

void add_class(const NeighbourIndex& index, ClassId label, Batch& batch, ReliefSums& sums) {
  const std::size_t count = batch.queries.size();
  const std::size_t width = batch.points.size() / count;
  batch.nearest.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    batch.nearest[i].reset(ReliefSums::places(batch.queries[i], label));
  }
  index.search(batch.points, batch.nearest);

  std::vector<PlaceHolder> holders;
  for (std::size_t i = 0; i < count; ++i) {
    const Places places = batch.nearest[i].places();
    holders.clear();
    for (const Neighbour& found : batch.nearest[i].found()) {
      holders.push_back({index.points(found.place), places.held_by(found.distance, found.weight)});
    }
    sums.add(batch.queries[i], &batch.points[i * width], label, holders);
  }
}

}  // namespace

void relieve_from_whole_index(const ReliefJob& job) {
  const Table table = replicate(job.comm, job.distinct);
  const std::vector<Query> query_of_row = job.draw.queries_of(table);
  std::vector<NeighbourIndex> indexes;
  // Queries go in the order of their own index, so that each finds the last one's nodes cached.
  std::vector<Place> order;
  for (const Sample& members : rows_by_class(table)) {
    const auto label = static_cast<ClassId>(indexes.size());
    const auto rows = indexes.emplace_back(job.comm, job.space, table, members).rows();
    for (Row place = 0; place < rows.size(); ++place) {
      if (query_of_row[rows[place]].mass > 0) order.push_back({place, label});
    }
  }

  // Many batches balance the ranks; long ones are what a sweep needs.
  const std::size_t size =
      std::min(std::max<std::size_t>(order.size() / (64 * job.comm.size()), 512),
               NeighbourIndex::batch_size(job.space));
  const std::size_t batches = (order.size() + size - 1) / size;
  Batch batch;
  WorkQueue queue(job.comm, batches);
  while (const auto item = queue.next()) {
    job.monitor.progress("ReliefF", static_cast<double>(*item) / static_cast<double>(batches));
    batch.queries.clear();
    batch.points.clear();
    for (std::size_t at = *item * size; at < std::min((*item + 1) * size, order.size()); ++at) {
      const auto [place, label] = order[at];
      const NeighbourIndex& home = indexes[label];
      batch.queries.push_back(query_of_row[home.rows()[place]]);
      batch.points.insert(batch.points.end(), home.points(place), home.points(place + 1));
    }
    for (std::size_t label = 0; label < indexes.size(); ++label) {
      add_class(indexes[label], label, batch, job.sums);
    }
  }
  job.monitor.progress("ReliefF", 1);
}

}  // namespace leanset
