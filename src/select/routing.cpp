// Shares out the search among one class. Shards are random parts of the rows, so if the rows stay
// where they are, every rank must answer every query, and more ranks save little time.
//
// So the class is divided into regions of space. A search among a few of the rows bounds each
// query's reach, and the query goes only to the regions within it. The regions are laid end to end
// by their cost, and each rank takes an equal stretch (McNaughton's wrap-around rule, "Scheduling
// with deadlines and loss functions", Management Science 6(1), 1959). A region that falls to
// several ranks is copied to each of them, and they divide its queries.
//
// The rows stay if moving them would cost more than it saves, as when no box rules a query out.

#include "select/routing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "neighbours/index.hpp"
#include "neighbours/regions.hpp"
#include "parallel/host_memory.hpp"
#include "table/cut_out.hpp"
#include "table/exchange.hpp"

namespace leanset {
namespace {

/// Searching an index for a query takes about as long as moving, or indexing, this many rows.
constexpr std::int64_t rows_per_search = 6;
/// Copying a region of the usual size adds little to a rank's work.
constexpr std::int64_t regions_per_rank = 8;
/// The rows for each region among which a query's reach is bounded.
constexpr std::size_t bounding_rows_per_region = 512;

/// Some consecutive regions that a rank indexes together.
struct Assignment {
  int rank;
  Regions::Id first;
  Regions::Id end;
  /// Of a region that is copied: the stretch of its queries that this copy answers, from 0 to 1.
  double first_share = 0;
  double end_share = 1;
};

Sample every_nth(const Sample& sample, std::size_t step) {
  Sample some;
  for (std::size_t at = 0; at < sample.rows.size(); at += step) {
    some.rows.push_back(sample.rows[at]);
    some.weights.push_back(sample.weights[at]);
  }
  return some;
}

/// For each region, this rank's queries that may have neighbours there.
std::vector<std::vector<RoutedQuery>> queries_by_region(const ReliefJob& job,
                                                        const SharedQueries& shared, ClassId label,
                                                        const Sample& bounding, Regions& regions) {
  const NeighbourIndex index(Communicator(), job.space, job.distinct.table, bounding);
  std::vector<std::vector<RoutedQuery>> by_region(regions.size());
  std::vector<Row> rows;
  std::vector<Nearest> nearest;
  std::vector<double> points;
  std::vector<Regions::Id> found;
  for (Row first = shared.own.first; first < shared.own.end(); first += rows.size()) {
    rows.resize(std::min(NeighbourIndex::batch_size(job.space), shared.own.end() - first));
    std::iota(rows.begin(), rows.end(), first);
    nearest.resize(rows.size());
    for (std::size_t at = 0; at < rows.size(); ++at) {
      nearest[at].reset(ReliefSums::places(shared.queries[rows[at]], label));
    }
    job.space.locate(shared.table, rows, points);
    index.search(points, nearest);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const double reach = nearest[at].reach();
      found.clear();
      regions.find_within(&points[at * job.space.width()], reach, found);
      for (const Regions::Id region : found) by_region[region].push_back({rows[at], reach});
    }
  }
  return by_region;
}

/// In the order of the ranks. `rows` and `queries` count those of each region.
std::vector<Assignment> assign_regions(std::span<const std::int64_t> rows,
                                       std::span<const std::int64_t> queries, int ranks,
                                       std::int64_t rows_per_index) {
  const auto cost_of = [&](std::size_t region) {
    return rows[region] == 0 ? 0 : rows[region] + rows_per_search * queries[region];
  };
  std::int64_t total = 0;
  for (std::size_t region = 0; region < rows.size(); ++region) total += cost_of(region);
  const std::int64_t stretch = total / ranks + 1;

  std::vector<Assignment> assignments;
  std::int64_t start = 0;
  std::int64_t room = 0;
  for (Regions::Id region = 0; region < rows.size(); start += cost_of(region++)) {
    const std::int64_t cost = cost_of(region);
    if (cost == 0) continue;
    const auto share_before = [&](std::int64_t rank) {
      return std::clamp(static_cast<double>(rank * stretch - start) / static_cast<double>(cost),
                        0.0, 1.0);
    };
    const int first_rank = static_cast<int>(start / stretch);
    const int last_rank = static_cast<int>((start + cost - 1) / stretch);
    const bool is_copied = first_rank != last_rank;
    if (!is_copied && rows[region] <= room && assignments.back().rank == first_rank) {
      assignments.back().end = region + 1;
      room -= rows[region];
      continue;
    }
    for (int rank = first_rank; rank <= last_rank; ++rank) {
      assignments.push_back({rank, region, region + 1, share_before(rank), share_before(rank + 1)});
    }
    room = is_copied ? 0 : rows_per_index - rows[region];
  }
  return assignments;
}

/// This rank's queries for an assignment, each once.
std::vector<RoutedQuery> queries_for(const Assignment& assignment,
                                     std::span<const std::vector<RoutedQuery>> by_region) {
  std::vector<RoutedQuery> all;
  for (Regions::Id region = assignment.first; region < assignment.end; ++region) {
    std::vector<RoutedQuery> both;
    std::ranges::set_union(all, by_region[region], std::back_inserter(both), {},
                           &RoutedQuery::query, &RoutedQuery::query);
    all = std::move(both);
  }
  const auto at = [&](double share) {
    return all.begin() + std::llround(share * static_cast<double>(all.size()));
  };
  return {at(assignment.first_share), at(assignment.end_share)};
}

/// Sends a list for each assignment to its rank. Returns, for each of this rank's assignments, all
/// ranks' lists end to end.
template <Plain T>
std::vector<std::vector<T>> send_lists(const Communicator& comm,
                                       std::span<const Assignment> assignments,
                                       std::vector<std::vector<T>> lists) {
  std::vector<std::vector<std::size_t>> lengths(comm.size());
  std::vector<std::vector<T>> values(comm.size());
  for (std::size_t at = 0; at < assignments.size(); ++at) {
    const int rank = assignments[at].rank;
    lengths[rank].push_back(lists[at].size());
    values[rank].insert(values[rank].end(), lists[at].begin(), lists[at].end());
  }
  lengths = comm.all_to_all(lengths);
  values = comm.all_to_all(values);
  lists.assign(lengths.front().size(), {});
  for (int from = 0; from < comm.size(); ++from) {
    auto next = values[from].begin();
    for (std::size_t at = 0; at < lists.size(); next += lengths[from][at++]) {
      lists[at].insert(lists[at].end(), next, next + lengths[from][at]);
    }
  }
  return lists;
}

/// Sends each assignment's rows and queries to its rank.
SearchTasks send_tasks(const Communicator& comm, const Table& shard, ClassId label,
                       const Regions& regions, std::span<const Assignment> assignments,
                       std::vector<std::vector<RoutedQuery>> queries) {
  struct Member {
    Weight weight;
    /// Its task among those of the rank that gets it.
    std::size_t task;
  };
  std::vector<Row> rows;
  std::vector<Member> members;
  Routes routes{.starts = {0}};
  auto next = assignments.begin();
  for (int rank = 0; rank < comm.size(); ++rank) {
    for (std::size_t task = 0; next != assignments.end() && next->rank == rank; ++next, ++task) {
      for (Regions::Id region = next->first; region < next->end; ++region) {
        for (const Row row : regions.own_rows(region)) {
          rows.push_back(row);
          members.push_back({shard.weight(row), task});
        }
      }
    }
    routes.starts.push_back(rows.size());
  }
  routes.rows = rows;
  members = exchange_values<Member>(comm, routes, members);

  SearchTasks own{
      {.classes = shard.classes, .labels = std::vector<ClassId>(members.size(), label)}};
  for (std::vector<RoutedQuery>& list : send_lists(comm, assignments, std::move(queries))) {
    own.tasks.push_back({.queries = std::move(list)});
  }
  for (Row row = 0; row < members.size(); ++row) {
    Sample& sample = own.tasks[members[row].task].rows;
    sample.rows.push_back(row);
    sample.weights.push_back(members[row].weight);
  }
  for (const Column& column : shard.features) {
    own.table.features.push_back(exchange_column(comm, routes, column));
  }
  return own;
}

SearchTasks search_in_place(const Table& shard, Sample members, std::size_t queries) {
  SearchTask task{std::move(members)};
  for (Row query = 0; query < queries; ++query) task.queries.push_back({query, Nearest::anywhere});
  return {shard, {std::move(task)}};
}

}  // namespace

SharedQueries::SharedQueries(const ReliefJob& job) {
  Table drawn = cut_out(job.distinct.table, job.draw.own_rows());
  drawn.metadata.clear();
  drawn = take_rows(drawn, nearby_order(job.space, drawn, all_rows(drawn).rows));
  queries = concatenate<Query>(job.comm, job.draw.queries_of(drawn));
  own = run_in_rank_order(job.comm, drawn.rows());
  table = replicate(job.comm, {std::move(drawn), {own}});
}

SearchTasks route_queries(const ReliefJob& job, const SharedQueries& queries, ClassId label,
                          Sample members, std::size_t rows_per_index) {
  const Communicator& comm = job.comm;
  const Table& shard = job.distinct.table;
  const std::int64_t query_count = std::ssize(queries.queries);
  const std::int64_t rows = comm.sum(std::ssize(members.rows));
  const std::int64_t searches_in_place =
      query_count * comm.sum((members.rows.size() + rows_per_index - 1) / rows_per_index);
  // Bounding the reach is one more search for each query.
  const auto repays_moving = [&](std::int64_t searches) {
    return rows_per_search * (searches_in_place - searches - query_count) > rows;
  };
  if (!repays_moving(query_count)) return search_in_place(shard, std::move(members), query_count);

  const std::size_t cost_per_rank = (rows + rows_per_search * query_count) / comm.size();
  Regions regions(comm, job.space, shard, members.rows,
                  std::min(cost_per_rank / regions_per_rank, rows_per_index));
  const std::size_t most_bounding =
      std::min(bounding_rows_per_region * regions.size(), rows_per_index);
  const auto by_region = queries_by_region(
      job, queries, label, every_nth(members, members.rows.size() / most_bounding + 1), regions);

  std::vector<std::int64_t> region_rows;
  std::vector<std::int64_t> region_queries;
  for (Regions::Id region = 0; region < regions.size(); ++region) {
    region_rows.push_back(std::ssize(regions.own_rows(region)));
    region_queries.push_back(std::ssize(by_region[region]));
  }
  comm.sum_each(region_rows);
  comm.sum_each(region_queries);
  const std::vector<Assignment> assignments =
      assign_regions(region_rows, region_queries, comm.size(), rows_per_index);

  std::vector<std::vector<RoutedQuery>> routed;
  std::int64_t searches = 0;
  for (const Assignment& assignment : assignments) {
    searches += std::ssize(routed.emplace_back(queries_for(assignment, by_region)));
  }
  if (!repays_moving(comm.sum(searches))) {
    return search_in_place(shard, std::move(members), query_count);
  }
  return send_tasks(comm, shard, label, regions, assignments, std::move(routed));
}

}  // namespace leanset
