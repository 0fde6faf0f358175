#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "classify/forest/levels.hpp"
#include "table/by_class.hpp"

namespace leanset::forest {

/// A row goes on to node `left`, or to `left + 1` if its value exceeds the threshold. A leaf is
/// its own `left` and its threshold is a NaN, which nothing exceeds, so rows can descend in step
/// without a branch. The NaN's spare bits say where the leaf's votes start.
struct Node {
  double threshold;
  std::uint32_t left;
  std::uint32_t feature;

  static Node leaf(std::uint32_t self, std::uint32_t first_vote) {
    const auto nan = std::bit_cast<std::uint64_t>(std::numeric_limits<double>::quiet_NaN());
    return {std::bit_cast<double>(nan | first_vote), self, 0};
  }
  std::uint32_t first_vote() const {
    return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(threshold));
  }
};

/// A class's share of a leaf.
struct Vote {
  float share;
  ClassId label;
  bool is_last;
};

/// Trees end to end. Each numbers its nodes and votes from its own root.
struct Trees {
  struct Size {
    std::uint32_t nodes;
    std::uint32_t votes;
  };
  std::vector<Size> sizes;
  std::vector<Node> nodes;
  std::vector<Vote> votes;
};

struct TreeLimits {
  int max_depth = 0;
  bool smooth_leaves = false;
};

/// Grows a tree on a bootstrap of the sample for each stream, until its leaves are pure.
Trees grow_trees(const Levels& levels, const RowsByClass& sample, std::span<const Random> streams,
                 TreeLimits limits);

}  // namespace leanset::forest
