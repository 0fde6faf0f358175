// ReliefF for data whose index does not fit a host. The rows stay on their ranks, and every rank
// searches its own for every query, a class at a time. Each query then has an owner, a rank that
// hears the distances and weights that all ranks found, and divides the k places among them. Each
// rank adds the terms of its own rows, so no row's cells travel but the queries'.

#include <algorithm>
#include <numeric>
#include <ranges>
#include <tuple>
#include <utility>

#include "neighbours/index.hpp"
#include "select/relieff.hpp"
#include "select/tied_neighbours.hpp"

namespace leanset {
namespace {

/// One of this rank's rows that is among the nearest to a query, so far as the rank knows.
struct LocalNeighbour {
  double distance;
  Weight weight;
  Row row;
  /// Its position in the batch.
  Row query;
};

/// What a query's owner hears of a candidate.
struct NeighbourReport {
  Row query;
  double distance;
  std::uint64_t tie_key;
  Weight weight;
};

/// A candidate that holds some of its query's places.
struct GlobalNeighbour {
  Row row;
  Row query;
  double held;
};

struct QueriesWithCandidates {
  /// Rows of the table of queries.
  std::vector<Row> queries;
  /// By query.
  std::vector<LocalNeighbour> candidates;
};

/// Every rank's queries. Near ones are adjacent, so they meet the same nodes and neighbours.
Table gather_queries(const ReliefJob& job) {
  const Table queries = replicate_rows(job.comm, job.distinct, job.draw.own_rows());
  return take_rows(queries, nearby_order(job.space, queries, all_rows(queries).rows));
}

/// Moves the weight of the reports with equal query, distance and key to one of them.
void pool_tied(std::vector<std::vector<NeighbourReport>>& reports) {
  std::vector<NeighbourReport*> order;
  for (NeighbourReport& report : reports | std::views::join) order.push_back(&report);
  const auto key = [](const NeighbourReport* r) {
    return std::tuple(r->query, r->distance, r->tie_key);
  };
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
        tied_(job.space, shard_),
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
    std::vector<LocalNeighbour> found;
    for (QueriesWithCandidates& batch : batches_) {
      reset(batch, label);
      for (const LocalNeighbour& known : batch.candidates) {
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
  void finish_class(ClassId label) {
    for (QueriesWithCandidates& batch : batches_) {
      job_.space.locate(table_, batch.queries, points_);
      add_terms(batch, global_neighbours(batch, label), label);
      batch.candidates.clear();
    }
  }

 private:
  void reset(const QueriesWithCandidates& batch, ClassId label) {
    for (std::size_t i = 0; i < batch.queries.size(); ++i) {
      nearest_[i].reset(ReliefSums::places(query_of_row_[batch.queries[i]], label));
    }
  }

  /// Asks each query's owner how many of its places each candidate holds.
  std::vector<GlobalNeighbour> global_neighbours(const QueriesWithCandidates& batch,
                                                 ClassId label) {
    const std::size_t ranks = job_.comm.size();
    std::vector<std::vector<NeighbourReport>> outgoing(ranks);
    for (const auto [distance, weight, row, query] : batch.candidates) {
      const std::uint64_t tie_key =
          tied_.may_be_joined() ? tied_.key(row, &points_[query * job_.space.width()]) : 0;
      outgoing[query % ranks].push_back({query, distance, tie_key, weight});
    }
    reset(batch, label);
    const auto answers = job_.comm.all_to_all(divide_places(job_.comm.all_to_all(outgoing)));

    std::vector<GlobalNeighbour> chosen;
    std::vector<std::size_t> heard(ranks);
    for (const LocalNeighbour& candidate : batch.candidates) {
      const std::size_t rank = candidate.query % ranks;
      const double held = answers[rank][heard[rank]++];
      if (held > 0) chosen.push_back({candidate.row, candidate.query, held});
    }
    return chosen;
  }

  /// The places that each rank's candidates hold.
  std::vector<std::vector<double>> divide_places(
      std::vector<std::vector<NeighbourReport>> reports) {
    if (tied_.may_be_joined()) pool_tied(reports);
    for (const NeighbourReport& report : reports | std::views::join) {
      nearest_[report.query].offer({report.distance, report.weight});
    }
    std::vector<Places> places(nearest_.size());
    for (std::size_t query = job_.comm.rank(); query < places.size(); query += reports.size()) {
      places[query] = nearest_[query].places();
    }
    std::vector<std::vector<double>> held(reports.size());
    for (std::size_t rank = 0; rank < reports.size(); ++rank) {
      for (const NeighbourReport& report : reports[rank]) {
        held[rank].push_back(places[report.query].held_by(report.distance, report.weight));
      }
    }
    return held;
  }

  /// The parts' indexes are gone, so the neighbours are read from the shard: each of them once,
  /// and a bounded number at a time.
  void add_terms(const QueriesWithCandidates& batch, std::vector<GlobalNeighbour> chosen,
                 ClassId label) {
    std::ranges::sort(chosen, {}, &GlobalNeighbour::row);
    constexpr std::size_t rows_at_once = 256;
    const std::size_t width = job_.space.width();
    std::vector<Row> rows;
    std::vector<double> neighbours;
    for (auto next = chosen.begin(); next != chosen.end();) {
      rows.clear();
      auto end = next;
      for (; end != chosen.end() && rows.size() < rows_at_once; ++end) {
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
  TiedNeighbours tied_;
  /// The queries.
  Table table_;
  std::vector<Query> query_of_row_;
  std::vector<Nearest> nearest_;
  std::vector<QueriesWithCandidates> batches_;
  std::vector<double> points_;
};

}  // namespace

void add_terms_from_shards(const ReliefJob& job, std::int64_t index_bytes) {
  const Table& shard = job.distinct.table;
  // Every part costs a search for each query, so parts grow with the shard.
  const std::size_t own_bytes = index_bytes / job.comm.host_ranks().size();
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
    relief.finish_class(label);
  }
}

}  // namespace leanset
