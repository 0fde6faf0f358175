#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "neighbours/partition.hpp"
#include "neighbours/tree.hpp"

namespace leanset {

/// A node that has no parent yet.
struct Branch {
  Node node;
  /// The lows on every axis, then the highs.
  std::vector<double> box;
};

/// Writes nodes from the leaves up. Their offsets refer to this writer's lists.
class NodeWriter {
 public:
  explicit NodeWriter(const Space& space) : space_(space) {}

  Branch leaf(std::span<const double> points, std::size_t first_place);
  /// Folds a binary partition into wide nodes, given the branch for each of its pieces.
  Branch join(std::span<const Piece> pieces, const std::function<Branch(std::size_t)>& branch_of);
  /// Ends the tree.
  void add_root(const Branch& root);

  std::vector<Node> nodes;
  std::vector<FixedAxis> fixed;
  std::vector<std::uint32_t> axes;
  std::vector<float> cells;

 private:
  Node start_node(std::span<const double> box, std::size_t lanes, std::size_t cells_per_lane);
  Branch parent_of(std::span<const Branch> children);
  void add_node(const Branch& branch, std::span<const std::uint32_t> varying_in_parent);

  const Space& space_;
};

}  // namespace leanset
