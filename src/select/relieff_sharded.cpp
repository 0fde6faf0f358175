#include <algorithm>
#include <numeric>
#include <ranges>
#include <tuple>
#include <utility>

#include "neighbours/index.hpp"
#include "select/likeness.hpp"
#include "select/relieff.hpp"

namespace leanset {
namespace {

/// One of this rank's rows that is among the nearest to a query, so far as the rank knows.
struct Candidate {
  double distance;
  Weight weight;
  Row row;
  /// Its position in the batch.
  Row query;
};

/// What a query's umpire hears of a candidate.
struct Report {
  Row query;
  double distance;
  std::uint64_t likeness;
  Weight weight;
};

/// A candidate that holds some of its query's places.
struct Holder {
  Row row;
  Row query;
  double held;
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

/// Moves the weight of the reports that are alike to one of them.
void pool_alike(std::vector<std::vector<Report>>& reports) {
  std::vector<Report*> order;
  for (Report& report : reports | std::views::join) order.push_back(&report);
  const auto key = [](const Report* r) { return std::tuple(r->query, r->distance, r->likeness); };
  std::ranges::sort(order, {}, key);
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (key(order[i]) == key(order[i - 1]))
      order[i]->weight += std::exchange(order[i - 1]->weight, 0);
  }
}

class ShardedRelief {
 public:
  explicit ShardedRelief(const ReliefJob& job)
      : job_(job),
        shard_(job.distinct.table),
        likeness_(job.space, shard_),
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
      for (const Candidate& known : batch.candidates) {
        nearest_[known.query].offer({known.distance, known.weight, known.row});
      }
      job_.space.locate(table_, batch.queries, points_);
      index.search(points_, std::span(nearest_).first(batch.queries.size()));
      found.clear();
      for (Row query = 0; query < batch.queries.size(); ++query) {
        for (const Neighbour& row : nearest_[query].found()) {
          found.push_back({row.distance, row.weight, row.row, query});
        }
      }
      batch.candidates = found;
    }
  }

  /// Adds the terms of the candidates that are neighbours over all ranks, and forgets them.
  void settle(ClassId label) {
    for (Batch& batch : batches_) {
      job_.space.locate(table_, batch.queries, points_);
      add_terms(batch, agree_on_holders(batch, label), label);
      batch.candidates.clear();
    }
  }

 private:
  void reset(const Batch& batch, ClassId label) {
    for (std::size_t i = 0; i < batch.queries.size(); ++i) {
      nearest_[i].reset(ReliefSums::places(query_of_row_[batch.queries[i]], label));
    }
  }

  /// Each query has an umpire, a rank that hears of all its candidates and says how many places
  /// each holds. The rows' cells never travel.
  std::vector<Holder> agree_on_holders(const Batch& batch, ClassId label) {
    const std::size_t ranks = job_.comm.size();
    std::vector<std::vector<Report>> outgoing(ranks);
    for (const auto [distance, weight, row, query] : batch.candidates) {
      const std::uint64_t likeness =
          likeness_.matters() ? likeness_.of(row, &points_[query * job_.space.width()]) : 0;
      outgoing[query % ranks].push_back({query, distance, likeness, weight});
    }
    reset(batch, label);
    const auto verdicts = job_.comm.all_to_all(umpire(job_.comm.all_to_all(outgoing)));

    std::vector<Holder> holders;
    std::vector<std::size_t> heard(ranks);
    for (const Candidate& candidate : batch.candidates) {
      const std::size_t rank = candidate.query % ranks;
      const double held = verdicts[rank][heard[rank]++];
      if (held > 0) holders.push_back({candidate.row, candidate.query, held});
    }
    return holders;
  }

  /// The places that each rank's candidates hold.
  std::vector<std::vector<double>> umpire(std::vector<std::vector<Report>> reports) {
    if (likeness_.matters()) pool_alike(reports);
    for (const Report& report : reports | std::views::join) {
      nearest_[report.query].offer({report.distance, report.weight});
    }
    std::vector<Places> places(nearest_.size());
    for (std::size_t query = job_.comm.rank(); query < places.size(); query += reports.size()) {
      places[query] = nearest_[query].places();
    }
    std::vector<std::vector<double>> held(reports.size());
    for (std::size_t rank = 0; rank < reports.size(); ++rank) {
      for (const Report& report : reports[rank]) {
        held[rank].push_back(places[report.query].held_by(report.distance, report.weight));
      }
    }
    return held;
  }

  /// The parts' indexes are gone, so the neighbours are read from the shard: each of them once,
  /// and a bounded number at a time.
  void add_terms(const Batch& batch, std::vector<Holder> holders, ClassId label) {
    std::ranges::sort(holders, {}, &Holder::row);
    const std::size_t width = job_.space.width();
    std::vector<Row> rows;
    std::vector<double> neighbours;
    for (auto next = holders.begin(); next != holders.end();) {
      rows.clear();
      auto end = next;
      for (; end != holders.end() && rows.size() < 256; ++end) {
        if (rows.empty() || rows.back() != end->row) rows.push_back(end->row);
      }
      job_.space.locate(shard_, rows, neighbours);
      for (std::size_t at = 0; next != end; ++next) {
        at += rows[at] != next->row;
        const Query& query = query_of_row_[batch.queries[next->query]];
        job_.sums.add(query, &points_[next->query * width], &neighbours[at * width],
                      job_.sums.factor(query, label) * next->held);
      }
    }
  }

  const ReliefJob& job_;
  const Table& shard_;
  Likeness likeness_;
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
