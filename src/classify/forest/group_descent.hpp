#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "classify/forest/groups.hpp"

namespace leanset::forest {

/// Takes groups of rows down a few trees.
class GroupDescent {
 public:
  /// Three times this is a majority of the default 100 trees.
  static constexpr std::size_t most_trees = 17;

  explicit GroupDescent(std::size_t classes) : voting_for_(classes * most_trees) {}

  /// Adds the shares of the leaves that the first `rows` rows reach to their sums. `levels` is by
  /// feature and in the order of `cell_of`, and `sums` is by class.
  void add_votes(std::span<const TreeView> trees, const PerRow<Level>* levels, std::size_t rows,
                 PerRow<float>* sums);

  /// Some rows that reach a node.
  struct Visit {
    RowSet rows;
    /// The tree's number, and in the low half the node.
    std::uint64_t place;
  };

 private:
  std::vector<Visit> splits_;
  std::vector<Visit> leaves_;
  /// [class, tree]: the rows that reach a pure leaf of the class. Empty between groups.
  std::vector<RowSet> voting_for_;
};

}  // namespace leanset::forest
