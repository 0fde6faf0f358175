#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "classify/forest/groups.hpp"
#include "classify/forest/level_finder.hpp"

namespace leanset::forest {

/// The rows' positions, ordered so that neighbours take much the same paths through any of the
/// trees. They are sorted by their paths through the first tree, and then through the second, until
/// no more than `few_rows` have the same.
std::vector<std::uint32_t> order_by_paths(std::span<const LevelFinder> finders,
                                          std::span<const TreeView> trees,
                                          std::span<const Row> block, std::size_t few_rows);

}  // namespace leanset::forest
