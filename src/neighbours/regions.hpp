#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "neighbours/partition.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// The top levels of a k-d tree over rows that are split among ranks. Its leaves are *regions*,
/// numbered so that near ones tend to be adjacent. Every rank knows every region's bounding box,
/// and so where a query can have neighbours (Patwary et al., "PANDA: extreme scale parallel
/// k-nearest neighbor on distributed architectures", IPDPS 2016).
class Regions {
 public:
  using Id = std::uint32_t;

  /// All ranks call it, each with its own rows. The cuts are chosen from a sample, so a region may
  /// have more than `region_rows`.
  Regions(const Communicator& comm, const Space& space, const Table& shard,
          std::span<const Row> rows, std::size_t region_rows);

  std::size_t size() const { return own_rows_.size(); }
  const std::vector<Row>& own_rows(Id region) const { return own_rows_[region]; }
  /// Appends the regions that may have a row within `reach` of the point, in rising order.
  void find_within(const double* point, double reach, std::vector<Id>& found);

 private:
  /// They are stored in preorder, so a node's low child follows it.
  struct TopNode {
    Cut cut;
    /// Zero in a leaf.
    std::size_t high_child = 0;
    /// The first node that is not below this one.
    std::size_t end = 0;
    Id region = 0;
  };

  void add_nodes(std::span<const double*> sample, std::vector<Row> rows, const Table& shard);
  /// Of this rank's rows. A box is its lows on every axis, and then its highs negated, so that
  /// boxes are united by taking minima.
  std::vector<double> own_boxes(const Table& shard) const;

  const Space& space_;
  std::vector<TopNode> nodes_;
  std::vector<std::vector<Row>> own_rows_;
  /// For each node.
  std::vector<double> boxes_;
  std::vector<double> nearest_in_box_;
};

}  // namespace leanset
