#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "leanset/neighbours/nearest.hpp"
#include "leanset/neighbours/space.hpp"
#include "leanset/parallel/communicator.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

struct Tree;

/// Exact nearest-neighbour search among some rows of a table. A distance depends on its two rows
/// and the space alone: not on the other rows, the rank count or the vector width.
class NeighbourIndex {
 public:
  /// All ranks pass the same arguments. Each node's ranks build one copy together, and share it.
  NeighbourIndex(const Communicator& comm, const Space& space, const Table& table,
                 const Sample& sample);

  /// About what an index takes for each row.
  static std::size_t bytes_per_row(const Space& space);
  /// How many queries to pass to `search` at a time.
  static std::size_t batch_size(const Space& space);
  /// What a query costs when the tree is no help: roughly processor cycles, but counted, not timed.
  static double sweep_work(const Space& space, std::int64_t rows);

  /// The rows, in an order that keeps near ones together. A row's position here is its place.
  std::span<const Row> rows() const;
  /// The points from this place on.
  const double* points(std::size_t place) const;

  /// Offers each query's `Nearest` the rows that it would take. It may already hold rows of
  /// another index.
  void search(std::span<const double> queries, std::span<Nearest> nearest) const;
  /// Calls `use(position in rows, neighbours)` for each of these rows of a conforming table.
  void for_each_nearest(
      const Table& table, std::span<const Row> rows, Weight k,
      const std::function<void(std::size_t, std::span<const Neighbour>)>& use) const;
  /// What these queries cost in all through the tree, in the units of `sweep_work`.
  double tree_work(std::span<const double> queries, Weight k) const;

 private:
  std::shared_ptr<const Tree> tree_;
};

/// The table's rows of each class.
std::vector<Sample> rows_by_class(const Table& table);

/// Positions in `rows`, in an order that keeps near rows together. Queries run faster in it.
std::vector<Row> nearby_order(const Space& space, const Table& table, std::span<const Row> rows);

}  // namespace leanset
