#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "leanset/table.hpp"
#include "neighbours/nearest.hpp"
#include "neighbours/space.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

class InvertedIndex;
struct Tree;

/// Exact nearest-neighbour search among some rows of a table. A distance depends on its two rows
/// and the space alone: not on the other rows, the rank count or the vector width.
class NeighbourIndex {
 public:
  /// All ranks pass the same arguments. Each host's ranks build one copy together, and share it.
  NeighbourIndex(const Communicator& comm, const Space& space, const Table& table,
                 const Sample& sample);

  /// About what an index takes for each row.
  static std::size_t bytes_per_row(const Space& space);
  /// How many queries to pass to `search` at a time.
  static std::size_t batch_size(const Space& space);

  /// The rows, in an order that keeps near ones together.
  std::span<const Row> rows() const;
  /// The point of a row that this index has found. It may have to be put together in `room`.
  const double* point_of(const Neighbour& neighbour, std::vector<double>& room) const;

  /// Offers each query's `Nearest` the rows that it would take. It may already hold rows of
  /// another index. Tied rows of one class that differ only in rare values on many-valued axes
  /// may come as one: the first `listed` come singly, and the next has the weight of all the rest.
  void search(std::span<const double> queries, std::span<Nearest> nearest,
              std::size_t listed = 0) const;

  using Use = std::function<void(std::size_t position, std::span<const Neighbour>)>;
  /// Calls `use` for each of these rows of a conforming table, in any order and with k rows listed.
  /// If there are `reaches`, one for each row, nothing beyond them is sought.
  void for_each_nearest(const Table& table, std::span<const Row> rows, Weight k, const Use& use,
                        std::span<const double> reaches = {}) const;

 private:
  std::shared_ptr<const Tree> tree_;
  /// Null unless the space has many-valued axes.
  std::shared_ptr<const InvertedIndex> inverted_;
};

/// Positions in `rows`, in an order that keeps near rows together. Queries run faster in it.
std::vector<Row> nearby_order(const Space& space, const Table& table, std::span<const Row> rows);

}  // namespace leanset
