#include <algorithm>
#include <numeric>

#include "leanset/neighbours/index.hpp"
#include "select/relieff.hpp"

namespace leanset {
namespace {

/// One of this rank's rows that is among the nearest to a query, so far as the rank knows.
struct Candidate {
  double distance;
  Row row;
  /// Its position in the batch.
  Row query;
};

struct Batch {
  /// Rows of the table of queries.
  std::vector<Row> queries;
  /// By query.
  std::vector<Candidate> candidates;
};

/// Every rank's queries. Near ones are adjacent, so they meet the same nodes and neighbours.
Table gather_queries(const ReliefJob& job) {
  const Table queries = replicate_rows(job.comm, job.distinct, job.draw.own_rows());
  return take_rows(queries, nearby_order(job.space, queries, all_rows(queries).rows));
}

class ShardedRelief {
 public:
  explicit ShardedRelief(const ReliefJob& job)
      : job_(job),
        shard_(job.distinct.table),
        table_(gather_queries(job)),
        query_of_row_(job.draw.queries_of(table_)),
        nearest_(NeighbourIndex::batch_size(job.space)) {
    for (std::size_t first = 0; first < table_.rows(); first += nearest_.size()) {
      std::vector<Row> rows(std::min(nearest_.size(), table_.rows() - first));
      std::iota(rows.begin(), rows.end(), first);
      batches_.push_back({std::move(rows)});
    }
  }

  /// Improves every query's candidates with these rows of the class.
  void search(ClassId label, const Sample& part) {
    const NeighbourIndex index(Communicator(), job_.space, shard_, part);
    std::vector<Candidate> found;
    for (Batch& batch : batches_) {
      reset(batch, label);
      for (const Report& known : reports_of(batch)) {
        nearest_[known.query].offer({known.distance, known.weight, known.row});
      }
      job_.space.locate(table_, batch.queries, points_);
      index.search(points_, std::span(nearest_).first(batch.queries.size()));
      found.clear();
      for (Row query = 0; query < batch.queries.size(); ++query) {
        for (const Neighbour& row : nearest_[query].found()) {
          found.push_back({row.distance, row.row, query});
        }
      }
      batch.candidates = found;
    }
  }

  /// Adds the terms of the candidates that are neighbours over all ranks, and forgets them.
  void settle(ClassId label) {
    for (Batch& batch : batches_) {
      std::vector<Report> reports = reports_of(batch);
      const std::vector<Places> places = agree_on_places(batch, reports, label);
      std::erase_if(reports, [&](const Report& report) {
        return report.distance > places[report.query].outer;
      });
      add_terms(batch, reports, places, label);
      batch.candidates.clear();
    }
  }

 private:
  struct Report : Candidate {
    Weight weight;
  };

  std::vector<Report> reports_of(const Batch& batch) const {
    std::vector<Report> reports(batch.candidates.size());
    for (std::size_t i = 0; i < reports.size(); ++i) {
      reports[i] = {batch.candidates[i], shard_.weight(batch.candidates[i].row)};
    }
    return reports;
  }

  void reset(const Batch& batch, ClassId label) {
    for (std::size_t i = 0; i < batch.queries.size(); ++i) {
      nearest_[i].reset(ReliefSums::places(query_of_row_[batch.queries[i]], label));
    }
  }

  /// Each query has a rank that hears of all its candidates, and tells the others how near a row
  /// has to be. Only distances and weights travel, never the rows' cells.
  std::vector<Places> agree_on_places(const Batch& batch, std::span<const Report> reports,
                                      ClassId label) {
    const std::size_t ranks = job_.comm.size();
    std::vector<std::vector<Report>> outgoing(ranks);
    for (const Report& report : reports) outgoing[report.query % ranks].push_back(report);
    reset(batch, label);
    for (const auto& incoming : job_.comm.all_to_all(outgoing)) {
      for (const Report& report : incoming) {
        nearest_[report.query].offer({report.distance, report.weight});
      }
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

  /// The parts' indexes are gone, so the neighbours are read from the shard: each of them once,
  /// and a bounded number at a time.
  void add_terms(const Batch& batch, std::vector<Report>& reports, std::span<const Places> places,
                 ClassId label) {
    if (reports.empty()) return;
    std::ranges::sort(reports, {}, &Report::row);
    job_.space.locate(table_, batch.queries, points_);
    const std::size_t width = job_.space.width();
    std::vector<Row> rows;
    std::vector<double> neighbours;
    for (auto next = reports.begin(); next != reports.end();) {
      rows.clear();
      auto end = next;
      for (; end != reports.end() && rows.size() < 256; ++end) {
        if (rows.empty() || rows.back() != end->row) rows.push_back(end->row);
      }
      job_.space.locate(shard_, rows, neighbours);
      for (std::size_t at = 0; next != end; ++next) {
        at += rows[at] != next->row;
        const PlaceHolder holder{&neighbours[at * width],
                                 places[next->query].held_by(next->distance, next->weight)};
        job_.sums.add(query_of_row_[batch.queries[next->query]], &points_[next->query * width],
                      label, {&holder, 1});
      }
    }
  }

  const ReliefJob& job_;
  const Table& shard_;
  /// The queries.
  Table table_;
  std::vector<Query> query_of_row_;
  std::vector<Nearest> nearest_;
  std::vector<Batch> batches_;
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
