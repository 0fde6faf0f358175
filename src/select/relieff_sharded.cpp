#include <algorithm>

#include "leanset/neighbours/index.hpp"
#include "select/relieff.hpp"

namespace leanset {
namespace {

/// One of this rank's rows that is among the nearest to a query, so far as the rank knows.
struct Candidate {
  double distance;
  Row row;
  Row query;
};

struct Batch {
  /// Rows of the table of queries.
  std::span<const Row> queries;
  std::vector<Candidate> candidates;
};

class ShardedRelief {
 public:
  explicit ShardedRelief(const ReliefJob& job)
      : job_(job),
        shard_(job.distinct.table),
        table_(replicate_rows(job.comm, job.distinct, job.draw.own_rows())),
        query_of_row_(job.draw.queries_of(table_)),
        order_(nearby_order(job.space, table_, all_rows(table_).rows)),
        nearest_(NeighbourIndex::batch_size(job.space)) {
    for (std::size_t first = 0; first < order_.size(); first += nearest_.size()) {
      const std::size_t count = std::min(nearest_.size(), order_.size() - first);
      batches_.push_back({std::span(order_).subspan(first, count)});
    }
  }

  /// Improves every query's candidates with these rows of the class.
  void search(ClassId label, const Sample& part) {
    const NeighbourIndex index(Communicator(), job_.space, shard_, part);
    for (Batch& batch : batches_) {
      reset(batch, label);
      for (const Candidate& known : batch.candidates) {
        nearest_[known.query].offer({known.distance, shard_.weight(known.row), known.row});
      }
      job_.space.locate(table_, batch.queries, points_);
      index.search(points_, std::span(nearest_).first(batch.queries.size()));
      found_.clear();
      for (Row query = 0; query < batch.queries.size(); ++query) {
        for (const Neighbour& row : nearest_[query].found()) {
          found_.push_back({row.distance, row.row, query});
        }
      }
      batch.candidates = found_;
    }
  }

  /// Adds the terms of the candidates that are neighbours over all ranks, and forgets them.
  void settle(ClassId label) {
    const std::size_t width = job_.space.width();
    std::vector<Row> rows;
    std::vector<double> neighbours;
    for (Batch& batch : batches_) {
      const std::vector<Places> places = agree_on_places(batch, label);
      std::erase_if(batch.candidates, [&](const Candidate& candidate) {
        return candidate.distance > places[candidate.query].outer;
      });
      job_.space.locate(table_, batch.queries, points_);
      for (std::size_t first = 0; first < batch.candidates.size(); first += 256) {
        const auto some =
            std::span(batch.candidates)
                .subspan(first, std::min<std::size_t>(256, batch.candidates.size() - first));
        rows.clear();
        for (const Candidate& candidate : some) rows.push_back(candidate.row);
        job_.space.locate(shard_, rows, neighbours);
        for (std::size_t i = 0; i < some.size(); ++i) {
          const auto [distance, row, query] = some[i];
          const PlaceHolder holder{&neighbours[i * width],
                                   places[query].held_by(distance, shard_.weight(row))};
          job_.sums.add(query_of_row_[batch.queries[query]], &points_[query * width], label,
                        {&holder, 1});
        }
      }
      batch.candidates.clear();
    }
  }

 private:
  void reset(const Batch& batch, ClassId label) {
    for (std::size_t i = 0; i < batch.queries.size(); ++i) {
      nearest_[i].reset(ReliefSums::places(query_of_row_[batch.queries[i]], label));
    }
  }

  /// Each query has a rank that hears of all its candidates, and tells the others how near a row
  /// has to be. Only distances and weights travel, never rows.
  std::vector<Places> agree_on_places(const Batch& batch, ClassId label) {
    struct Report {
      double distance;
      Weight weight;
      std::size_t query;
    };
    const std::size_t ranks = job_.comm.size();
    std::vector<std::vector<Report>> reports(ranks);
    for (const auto [distance, row, query] : batch.candidates) {
      reports[query % ranks].push_back({distance, shard_.weight(row), query});
    }
    reset(batch, label);
    for (const auto& from_rank : job_.comm.all_to_all(reports)) {
      for (const auto [distance, weight, query] : from_rank)
        nearest_[query].offer({distance, weight});
    }
    std::vector<Places> own;
    for (std::size_t query = job_.comm.rank(); query < batch.queries.size(); query += ranks) {
      own.push_back(nearest_[query].places());
    }
    const auto by_rank = job_.comm.all_gather(own);
    std::vector<Places> places(batch.queries.size());
    for (std::size_t query = 0; query < places.size(); ++query) {
      places[query] = by_rank[query % ranks][query / ranks];
    }
    return places;
  }

  const ReliefJob& job_;
  const Table& shard_;
  /// The queries, which every node holds.
  Table table_;
  std::vector<Query> query_of_row_;
  std::vector<Row> order_;
  std::vector<Batch> batches_;
  std::vector<Nearest> nearest_;
  std::vector<Candidate> found_;
  std::vector<double> points_;
};

}  // namespace

void relieve_from_shards(const ReliefJob& job, std::int64_t index_bytes) {
  const Table& shard = job.distinct.table;
  // Every part costs a search for each query, so parts grow with the shard.
  const std::size_t own_bytes = index_bytes / job.comm.node_ranks().size();
  const std::size_t part_rows =
      std::max(own_bytes / NeighbourIndex::bytes_per_row(job.space), shard.rows() / 8) + 1;

  ShardedRelief relief(job);
  double rows_done = 0;
  for (std::size_t label = 0; label < shard.classes.size(); ++label) {
    Sample part;
    for (Row row = 0; row < shard.rows(); ++row) {
      if (shard.labels[row] == label) {
        part.rows.push_back(row);
        part.weights.push_back(shard.weight(row));
      }
      if (part.rows.size() == part_rows || (row + 1 == shard.rows() && !part.rows.empty())) {
        relief.search(label, part);
        rows_done += static_cast<double>(part.rows.size());
        job.monitor.progress("ReliefF", rows_done / static_cast<double>(shard.rows()));
        part = {};
      }
    }
    relief.settle(label);
  }
}

}  // namespace leanset
