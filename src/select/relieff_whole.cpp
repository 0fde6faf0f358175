#include <algorithm>

#include "leanset/neighbours/index.hpp"
#include "leanset/parallel/work_queue.hpp"
#include "select/relieff.hpp"

namespace leanset {

void relieve_from_whole_index(const ReliefJob& job) {
  const Table table = replicate(job.comm, job.distinct);
  const std::vector<Query> query_of_row = job.draw.queries_of(table);
  std::vector<NeighbourIndex> indexes;
  for (const Sample& rows : rows_by_class(table)) {
    indexes.emplace_back(job.comm, job.space, table, rows);
  }

  // Queries go in the order of their own index, so that each finds the last one's nodes cached.
  struct Located {
    Row row;
    const double* point;
  };
  std::vector<Located> queries;
  for (const NeighbourIndex& index : indexes) {
    for (std::size_t place = 0; place < index.rows().size(); ++place) {
      const Row row = index.rows()[place];
      if (query_of_row[row].mass > 0) queries.push_back({row, index.points(place)});
    }
  }

  const std::size_t width = job.space.width();
  const std::size_t batch_size = std::clamp<std::size_t>(
      queries.size() / (16 * job.comm.size()), 256, NeighbourIndex::batch_size(job.space));
  const std::size_t batches = (queries.size() + batch_size - 1) / batch_size;
  std::vector<double> points;
  std::vector<Nearest> nearest(batch_size);
  std::vector<PlaceHolder> holders;
  WorkQueue queue(job.comm, batches);
  while (const auto item = queue.next()) {
    job.monitor.progress("ReliefF", static_cast<double>(*item) / static_cast<double>(batches));
    const std::size_t first = *item * batch_size;
    const auto batch =
        std::span(queries).subspan(first, std::min(batch_size, queries.size() - first));
    points.clear();
    for (const Located& query : batch)
      points.insert(points.end(), query.point, query.point + width);

    for (std::size_t label = 0; label < indexes.size(); ++label) {
      for (std::size_t i = 0; i < batch.size(); ++i) {
        nearest[i].reset(ReliefSums::places(query_of_row[batch[i].row], label));
      }
      indexes[label].search(points, std::span(nearest).first(batch.size()));
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const Places places = nearest[i].places();
        holders.clear();
        for (const Neighbour& found : nearest[i].found()) {
          holders.push_back(
              {indexes[label].points(found.place), places.held_by(found.distance, found.weight)});
        }
        job.sums.add(query_of_row[batch[i].row], &points[i * width], label, holders);
      }
    }
  }
  job.monitor.progress("ReliefF", 1);
}

}  // namespace leanset
