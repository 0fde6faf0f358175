#pragma once

#include <cstddef>
#include <vector>

#include "select/relieff.hpp"

namespace leanset {

/// Every rank's queries, on every host. Each rank's are adjacent, in an order that keeps near ones
/// together, so that they meet the same nodes and neighbours.
struct SharedQueries {
  explicit SharedQueries(const ReliefJob& job);

  Table table;
  /// For each row of the table.
  Array<Query> queries;
  Run own;
};

/// A row of the table of queries, whose neighbours in a class are no farther than `reach`.
struct RoutedQuery {
  Row query;
  double reach;
};

/// Some rows of a class, and the queries that this rank is to search them for.
struct SearchTask {
  Sample rows;
  std::vector<RoutedQuery> queries;
};

struct SearchTasks {
  /// It has the tasks' rows.
  Table table;
  std::vector<SearchTask> tasks;
};

/// This rank's share of the search among a class. Over all ranks, a query meets no row twice, and
/// meets every row that can be its neighbour. `members` are this rank's rows of the class, and
/// an index will hold at most `rows_per_index`.
SearchTasks route_queries(const ReliefJob& job, const SharedQueries& queries, ClassId label,
                          Sample members, std::size_t rows_per_index);

}  // namespace leanset
