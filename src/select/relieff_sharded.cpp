// ReliefF for data whose index does not fit a host, a class at a time. Each rank searches some of
// the class's rows for some of the queries (see routing.hpp). Each query then has an owner, a rank
// that hears the distances and weights that all ranks found, and divides the k places among them.
// The rank that has a neighbour adds its terms.

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "base/sort.hpp"
#include "neighbours/index.hpp"
#include "select/relieff.hpp"
#include "select/routing.hpp"
#include "select/tied_neighbours.hpp"
#include "table/by_class.hpp"

namespace leanset {
namespace {

/// One of this rank's rows that is among the nearest to a query, so far as the rank knows.
struct LocalNeighbour {
  double distance;
  Weight weight;
  Row row;
};

/// What a query's owner hears of a local neighbour.
struct NeighbourReport {
  /// The query's position among those that the owner has in this round.
  Row position;
  double distance;
  std::uint64_t tie_key;
  Weight weight;
};

/// A local neighbour that holds some of its query's places.
struct GlobalNeighbour {
  Row row;
  Row query;
  double held;
};

/// Moves the weight of the reports with equal query, distance and key to one of them.
void pool_tied(std::vector<std::vector<NeighbourReport>>& reports) {
  std::vector<NeighbourReport*> order;
  for (NeighbourReport& report : reports | std::views::join) order.push_back(&report);
  const auto key = [](const NeighbourReport* r) {
    return std::tuple(r->position, r->distance, r->tie_key);
  };
  std::ranges::sort(order, {}, key);
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (key(order[i]) == key(order[i - 1]))
      order[i]->weight += std::exchange(order[i - 1]->weight, 0);
  }
}

/// One rank's search among the rows of one class.
class ClassSearch {
 public:
  ClassSearch(const ReliefJob& job, const SharedQueries& shared, ClassId label, const Table& table)
      : job_(job),
        shared_(shared),
        label_(label),
        table_(table),
        tied_(job.space, table),
        batch_size_(NeighbourIndex::batch_size(job.space)),
        nearest_(batch_size_),
        found_(shared.queries.size()) {}

  /// Improves these queries' local neighbours with these rows.
  void search(const Sample& rows, std::span<const RoutedQuery> queries) {
    const NeighbourIndex index(Communicator(), job_.space, table_, rows);
    for (; !queries.empty(); queries = queries.subspan(batch_.size())) {
      batch_.resize(std::min(batch_size_, queries.size()));
      for (std::size_t at = 0; at < batch_.size(); ++at) {
        batch_[at] = queries[at].query;
        nearest_[at].reset(places_of(batch_[at]), queries[at].reach);
        for (const auto [distance, weight, row] : found_[batch_[at]]) {
          nearest_[at].offer({distance, weight, row});
        }
      }
      job_.space.locate(shared_.table, batch_, points_);
      index.search(points_, std::span(nearest_).first(batch_.size()));
      for (std::size_t at = 0; at < batch_.size(); ++at) {
        std::vector<LocalNeighbour>& found = found_[batch_[at]];
        found.resize(nearest_[at].found().size());
        std::ranges::transform(nearest_[at].found(), found.begin(), [](const Neighbour& one) {
          return LocalNeighbour{one.distance, one.weight, one.row};
        });
      }
    }
  }

  /// Adds the terms of the local neighbours that are neighbours over all ranks.
  void finish() {
    std::vector<GlobalNeighbour> chosen;
    const std::size_t round_size = batch_size_ * std::min(job_.comm.size(), 4);
    for (std::size_t first = 0; first < found_.size(); first += round_size) {
      agree_on_places(first, std::min(first + round_size, found_.size()), chosen);
    }
    for (std::span<const GlobalNeighbour> left = chosen; !left.empty();) {
      left = left.subspan(add_terms(left));
    }
  }

 private:
  Weight places_of(Row query) const { return ReliefSums::places(shared_.queries[query], label_); }

  /// Asks the owners of these queries how many places each local neighbour holds.
  void agree_on_places(Row first, Row end, std::vector<GlobalNeighbour>& chosen) {
    const Row ranks = job_.comm.size();
    std::vector<std::vector<NeighbourReport>> outgoing(ranks);
    for (Row query = first; query < end; ++query) {
      std::vector<NeighbourReport>& reports = outgoing[(query - first) % ranks];
      for (const auto [distance, weight, row] : found_[query]) {
        const std::uint64_t key = tied_.may_be_joined() ? tied_.key(row, shared_.table, query) : 0;
        reports.push_back({(query - first) / ranks, distance, key, weight});
      }
    }
    std::size_t owned = 0;
    for (Row query = first + job_.comm.rank(); query < end; query += ranks) {
      nearest_[owned++].reset(places_of(query));
    }
    const auto answers = job_.comm.all_to_all(divide_places(job_.comm.all_to_all(outgoing), owned));

    std::vector<std::size_t> heard(ranks);
    for (Row query = first; query < end; ++query) {
      const Row owner = (query - first) % ranks;
      for (const LocalNeighbour& neighbour : std::exchange(found_[query], {})) {
        const double held = answers[owner][heard[owner]++];
        if (held > 0) chosen.push_back({neighbour.row, query, held});
      }
    }
  }

  /// The places that each rank's local neighbours hold.
  std::vector<std::vector<double>> divide_places(std::vector<std::vector<NeighbourReport>> reports,
                                                 std::size_t queries) {
    if (tied_.may_be_joined()) pool_tied(reports);
    for (const NeighbourReport& report : reports | std::views::join) {
      nearest_[report.position].offer({report.distance, report.weight});
    }
    std::vector<Places> places(queries);
    for (std::size_t at = 0; at < queries; ++at) places[at] = nearest_[at].places();
    std::vector<std::vector<double>> held(reports.size());
    for (std::size_t rank = 0; rank < reports.size(); ++rank) {
      for (const NeighbourReport& report : reports[rank]) {
        held[rank].push_back(places[report.position].held_by(report.distance, report.weight));
      }
    }
    return held;
  }

  /// Adds the terms of a batch of the first queries, and returns how many neighbours those have.
  /// The indexes are gone, so the neighbours are read from the table: each of them once, and a
  /// bounded number at a time.
  std::size_t add_terms(std::span<const GlobalNeighbour> chosen) {
    // A key has a neighbour's row in its upper half, and its position in `chosen` in the lower.
    std::vector<std::uint64_t> keys;
    std::vector<Row> position_in_batch;
    batch_.clear();
    for (const GlobalNeighbour& neighbour : chosen) {
      if (batch_.empty() || batch_.back() != neighbour.query) {
        if (batch_.size() == batch_size_) break;
        batch_.push_back(neighbour.query);
      }
      keys.push_back(std::uint64_t{neighbour.row} << 32 | keys.size());
      position_in_batch.push_back(batch_.size() - 1);
    }
    sort_keys(keys);
    job_.space.locate(shared_.table, batch_, points_);
    std::vector<double> factors;
    factors.reserve(batch_.size());
    for (const Row query : batch_) {
      factors.push_back(job_.sums.factor(shared_.queries[query], label_));
    }

    constexpr std::size_t rows_at_once = 256;
    const std::size_t width = job_.space.width();
    std::vector<Row> rows;
    std::vector<double> neighbours;
    for (auto next = keys.begin(); next != keys.end();) {
      rows.clear();
      auto end = next;
      for (; end != keys.end() && rows.size() < rows_at_once; ++end) {
        if (rows.empty() || rows.back() != *end >> 32) rows.push_back(*end >> 32);
      }
      job_.space.locate(table_, rows, neighbours);
      for (std::size_t at = 0; next != end; ++next) {
        const auto [row, query, held] = chosen[static_cast<Row>(*next)];
        const Row position = position_in_batch[static_cast<Row>(*next)];
        at += rows[at] != row;
        job_.sums.add(shared_.queries[query], &points_[position * width], &neighbours[at * width],
                      factors[position] * held);
      }
    }
    return keys.size();
  }

  const ReliefJob& job_;
  const SharedQueries& shared_;
  ClassId label_;
  const Table& table_;
  TiedNeighbours tied_;
  std::size_t batch_size_;
  /// The current batch of queries, their points and their neighbours.
  std::vector<Row> batch_;
  std::vector<double> points_;
  std::vector<Nearest> nearest_;
  /// For each query.
  std::vector<std::vector<LocalNeighbour>> found_;
};

}  // namespace

void add_terms_from_shards(const ReliefJob& job, std::int64_t index_bytes) {
  const Table& shard = job.distinct.table;
  const std::size_t rows = job.comm.sum(shard.rows());
  // Each index costs a search for each of its queries, so indexes grow with the shards.
  const std::size_t own_bytes =
      std::ranges::min(job.comm.all_gather_one(index_bytes / job.comm.host_ranks().size()));
  const std::size_t rows_per_index =
      std::max(own_bytes / NeighbourIndex::bytes_per_row(job.space), rows / job.comm.size() / 8) +
      1;

  const SharedQueries queries(job);
  std::vector<Sample> classes = rows_by_class(shard);
  for (std::size_t label = 0; label < classes.size(); ++label) {
    const auto [table, tasks] =
        route_queries(job, queries, label, std::move(classes[label]), rows_per_index);
    ClassSearch search(job, queries, label, table);
    std::size_t own_rows = 0;
    for (const SearchTask& task : tasks) own_rows += task.rows.rows.size();
    double rows_done = 0;
    for (const auto& [members, routed] : tasks) {
      for (std::size_t first = 0; first < members.rows.size(); first += rows_per_index) {
        const std::size_t end = std::min(first + rows_per_index, members.rows.size());
        search.search({{members.rows.begin() + first, members.rows.begin() + end},
                       {members.weights.begin() + first, members.weights.begin() + end}},
                      routed);
        rows_done += static_cast<double>(end - first);
        job.monitor.progress("ReliefF", (label + rows_done / own_rows) / classes.size());
      }
    }
    search.finish();
  }
}

}  // namespace leanset
