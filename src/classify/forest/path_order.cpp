#include "classify/forest/path_order.hpp"

#include <algorithm>
#include <numeric>

namespace leanset::forest {

std::vector<std::uint32_t> order_by_paths(std::span<const LevelFinder> finders,
                                          std::span<const TreeView> trees,
                                          std::span<const Row> block, std::size_t few_rows) {
  constexpr std::size_t most_trees = 2;
  struct Part {
    std::size_t first;
    std::size_t end;
    std::size_t tree;
    Node node;
  };
  std::vector<std::uint32_t> order(block.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::uint32_t> right(block.size());
  std::vector<Row> rows(block.size());
  std::vector<Level> levels(block.size());
  std::vector<Part> parts{{0, block.size(), 0, trees[0].root}};
  while (!parts.empty()) {
    const auto [first, end, tree, node] = parts.back();
    parts.pop_back();
    if (end - first <= few_rows) continue;
    if (node >= first_leaf) {
      if (tree + 1 < std::min(trees.size(), most_trees)) {
        parts.push_back({first, end, tree + 1, trees[tree + 1].root});
      }
      continue;
    }
    const Split split = trees[tree].splits[node];
    for (std::size_t at = first; at < end; ++at) rows[at] = block[order[at]];
    finders[split.feature].find({&rows[first], end - first}, &levels[first]);
    std::size_t middle = first;
    for (std::size_t at = first; at < end; ++at) {
      // A row is written to both sides, and only one grows, which needs no branch.
      const std::uint32_t position = order[at];
      order[middle] = position;
      right[at - middle] = position;
      middle += levels[at] <= split.cut ? 1 : 0;
    }
    std::copy_n(right.begin(), end - middle, order.begin() + middle);
    parts.push_back({first, middle, tree, split.left});
    parts.push_back({middle, end, tree, split.right});
  }
  return order;
}

}  // namespace leanset::forest
