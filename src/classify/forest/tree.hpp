#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "classify/forest/levels.hpp"
#include "table/by_class.hpp"

namespace leanset::forest {

/// A node of a tree. Numbers below `first_leaf` are its splits. Then come a pure leaf for each
/// class, and from `first_mixed_leaf` the places among its votes where the other leaves start.
using Node = std::uint32_t;
inline constexpr Node first_leaf = Node{1} << 31;
inline constexpr Node first_mixed_leaf = first_leaf + no_class;

/// Rows whose level of the feature is above the cut go right.
struct Split {
  std::uint32_t feature;
  Level cut;
  Node left;
  Node right;
};

/// A class's share of a mixed leaf.
struct Vote {
  float share;
  ClassId label;
  bool is_last;
};

/// Trees end to end. Each numbers its own splits and votes from 0.
struct Trees {
  struct Outline {
    Node root;
    std::uint32_t splits;
    std::uint32_t votes;
  };
  std::vector<Outline> outlines;
  std::vector<Split> splits;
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
