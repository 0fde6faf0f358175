#pragma once

#include <cstddef>
#include <cstdint>

#include "leanset/array.hpp"
#include "neighbours/space.hpp"
#include "parallel/communicator.hpp"

// A k-d tree with bounding boxes (Friedman, Bentley and Finkel, "An algorithm for finding best
// matches in logarithmic expected time", ACM TOMS 3(3), 1977), whose binary splits are folded into
// wide nodes so that vector instructions bound all of a node's children at once.
//
// It prunes well on traffic, where rows lie in tight groups. It cannot on many independent
// features, where brute force takes over (see search.cpp).

namespace leanset {

inline constexpr std::size_t most_children = 16;
inline constexpr std::size_t most_leaf_rows = 32;

/// An axis on which all of a node's rows agree, though its parent's do not.
struct FixedAxis {
  double value;
  std::uint32_t axis;
  float cap;
};

/// A node gives each child, or a leaf each row, one vector lane. It stores only the axes that vary
/// within it, which in traffic are few; the fixed ones are added up on the way down.
struct Node {
  /// For each varying axis: the rows' values, or the children's lows and then their highs.
  std::size_t first_cell;
  /// The varying axes: the numeric ones, then the categorical ones.
  std::size_t first_axis;
  std::size_t first_fixed;
  std::uint32_t numeric_axes;
  std::uint32_t nominal_axes;
  std::uint32_t fixed_axes;
  /// The first child's node, or the first row's place.
  std::uint32_t first;
  /// The most that the rounding of cells to single precision can add to a distance.
  float slack;
  std::uint16_t lanes;
  bool is_leaf;
};

/// The nodes only rule rows out. Distances are measured between `points`. A row's *place* is its
/// position in `rows`, `weights` and `points`.
struct Tree {
  Space space;
  Array<Row> rows;
  Array<Weight> weights;
  Array<double> points;
  /// The root is the last. A flat index has none, nor has a tree of no rows.
  Array<Node> nodes;
  Array<FixedAxis> fixed;
  Array<std::uint32_t> axes;
  /// Followed by spare cells, so that whole vectors can be loaded.
  Array<float> cells;
  /// Only a flat index has these: see `quantise_rows`.
  Array<std::int32_t> quantised;
};

/// All ranks pass the same arguments. A host's ranks build one copy together, and share it.
Tree build_tree(const Communicator& comm, const Space& space, const Table& table,
                const Sample& sample);
/// The same, but the index is flat if nodes could not prune these rows.
Tree index_rows(const Communicator& comm, const Space& space, const Table& table,
                const Sample& sample);

}  // namespace leanset
