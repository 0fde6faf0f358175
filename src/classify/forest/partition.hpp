#pragma once

#include <cstddef>

#include "classify/forest/levels.hpp"
#include "classify/forest/node_rows.hpp"

namespace leanset::forest {

/// Whole vectors are read and written, so each array needs room for this many more values.
inline constexpr std::size_t partition_padding = 8;

/// Sends the rows whose level is above the cut to the right, and the others to the left, keeping
/// their order. `levels` has one for each of the node's rows. The children come in empty, at the
/// places where they are to be written. Returns the level midway between the two sides.
Level partition(const NodeRows& node, const Level* levels, Level cut, NodeRows& left,
                NodeRows& right);

}  // namespace leanset::forest
