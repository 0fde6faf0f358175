#include "neighbours/node_writer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/assert.hpp"

namespace leanset {
namespace {

void widen(std::vector<double>& box, const double* lows, const double* highs) {
  const std::size_t width = box.size() / 2;
  double* __restrict const low = box.data();
  double* __restrict const high = low + width;
  for (std::size_t axis = 0; axis < width; ++axis) {
    low[axis] = std::min(low[axis], lows[axis]);
    high[axis] = std::max(high[axis], highs[axis]);
  }
}

}  // namespace

/// Lists the axes that vary in the box, and makes room for their cells.
Node NodeWriter::start_node(std::span<const double> box, std::size_t lanes,
                            std::size_t cells_per_lane) {
  const std::size_t width = space_.width();
  LEANSET_ASSERT(lanes > 0 && lanes <= most_leaf_rows);
  Node node{.first_cell = cells.size(), .first_axis = axes.size()};
  node.lanes = lanes;
  const bool squares = space_.norm() == Norm::euclidean;
  double norm = 0;
  for (std::uint32_t axis = 0; axis < width; ++axis) {
    const double high = box[width + axis];
    if (box[axis] == high || space_.is_nominal(axis)) continue;
    axes.push_back(axis);
    norm += squares ? high * high : high;
    ++node.numeric_axes;
  }
  for (std::uint32_t axis = space_.numeric_axes(); axis < space_.features().size(); ++axis) {
    if (box[axis] == box[width + axis]) continue;
    axes.push_back(axis);
    ++node.nominal_axes;
  }
  // The cell and the query each round by half an epsilon. The rest covers underflow.
  node.slack = 1.01 * std::numeric_limits<float>::epsilon() * (squares ? std::sqrt(norm) : norm) +
               (squares ? 1e-18 : 1e-36);
  cells.resize(cells.size() + (axes.size() - node.first_axis) * lanes * cells_per_lane);
  return node;
}

Branch NodeWriter::leaf(std::span<const double> points, std::size_t first_place) {
  const std::size_t width = space_.width();
  const std::size_t rows = points.size() / width;
  std::vector<double> box(2 * width);
  std::copy_n(points.begin(), width, box.begin());
  std::copy_n(points.begin(), width, box.begin() + width);
  for (std::size_t row = 1; row < rows; ++row) {
    widen(box, &points[row * width], &points[row * width]);
  }
  Node node = start_node(box, rows, 1);
  node.first = first_place;
  node.is_leaf = true;
  float* cell = cells.data() + node.first_cell;
  for (const std::uint32_t axis : std::span(axes).subspan(node.first_axis)) {
    for (std::size_t row = 0; row < rows; ++row) *cell++ = points[row * width + axis];
  }
  return {node, std::move(box)};
}

Branch NodeWriter::parent_of(std::span<const Branch> children) {
  if (children.size() == 1) return children.front();
  const std::size_t width = space_.width();
  std::vector<double> box = children.front().box;
  for (const Branch& child : children) widen(box, child.box.data(), child.box.data() + width);

  Node node = start_node(box, children.size(), 2);
  node.first = nodes.size();
  const auto varying = std::span(axes).subspan(node.first_axis);
  float* cell = cells.data() + node.first_cell;
  for (const std::uint32_t axis : varying) {
    for (const Branch& child : children) *cell++ = child.box[axis];
    for (const Branch& child : children) *cell++ = child.box[width + axis];
  }
  for (const Branch& child : children) add_node(child, varying);
  return {node, std::move(box)};
}

void NodeWriter::add_node(const Branch& branch, std::span<const std::uint32_t> varying_in_parent) {
  Node node = branch.node;
  node.first_fixed = fixed.size();
  for (const std::uint32_t axis : varying_in_parent) {
    if (branch.box[axis] != branch.box[space_.width() + axis]) continue;
    fixed.push_back({branch.box[axis], axis, static_cast<float>(space_.caps()[axis])});
  }
  node.fixed_axes = fixed.size() - node.first_fixed;
  nodes.push_back(node);
}

void NodeWriter::add_root(const Branch& root) {
  std::vector<std::uint32_t> every_axis(space_.width());
  std::iota(every_axis.begin(), every_axis.end(), 0);
  add_node(root, every_axis);
  cells.resize(cells.size() + most_leaf_rows);
}

Branch NodeWriter::join(std::span<const Piece> pieces,
                        const std::function<Branch(std::size_t)>& branch_of) {
  // Each finished side of a split is a list of siblings. Two sides pool their lists while they
  // fit one node; when they do not, the longer list gets a parent.
  struct Side {
    std::size_t depth;
    std::vector<Branch> siblings;
  };
  std::vector<Side> sides;
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    Side side{pieces[piece].depth};
    side.siblings.push_back(branch_of(piece));
    while (!sides.empty() && sides.back().depth == side.depth) {
      std::vector<Branch>& left = sides.back().siblings;
      std::vector<Branch>& right = side.siblings;
      while (left.size() + right.size() > most_children) {
        std::vector<Branch>& longer = left.size() > right.size() ? left : right;
        longer = {parent_of(longer)};
      }
      std::move(right.begin(), right.end(), std::back_inserter(left));
      side = {side.depth - 1, std::move(left)};
      sides.pop_back();
    }
    sides.push_back(std::move(side));
  }
  LEANSET_ASSERT(sides.size() == 1);
  return parent_of(sides.front().siblings);
}

}  // namespace leanset
