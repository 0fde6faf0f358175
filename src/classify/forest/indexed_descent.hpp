#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "classify/forest/groups.hpp"
#include "classify/forest/model.hpp"

namespace leanset::forest {

/// Takes eight groups of rows down all the trees of a forest that has few levels.
class IndexedDescent {
 public:
  static constexpr std::size_t groups = 8;

  /// The arguments must outlive it.
  IndexedDescent(const Parameters& forest, std::span<const TreeView> trees);

  /// Adds the shares of the leaves that the rows reach to their sums. `levels` is [group, feature],
  /// and `sums` is [group, class].
  void add_votes(const PerRow<Level>* levels, PerRow<float>* sums);

  /// A set for each group.
  struct alignas(64) RowSets {
    std::array<RowSet, groups> of_group;
  };
  struct Visit {
    Node node;
    /// Its place in `reached`.
    std::uint32_t rows;
  };
  /// It is public because the vector code is outside the class.
  struct State {
    std::span<const TreeView> trees;
    std::size_t classes;
    /// Where each feature's sets start in `from_level`, and where the last one's end.
    std::vector<std::uint32_t> starts;
    /// The rows at each level of a feature, or at a higher one.
    std::vector<RowSets> from_level;
    /// The rows at the nodes of one tree. The first has them all.
    std::vector<RowSets> reached;
    std::vector<Visit> splits;
    std::vector<Visit> leaves;
    /// For each class, the rows that one tree gives it wholly.
    std::vector<RowSets> voting_for;
    /// [class, binary digit]: how many trees have done so.
    std::vector<RowSets> counts;
  };

 private:
  State state_;
};

}  // namespace leanset::forest
