#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "leanset/array.hpp"
#include "neighbours/bands.hpp"
#include "neighbours/index.hpp"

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
  /// The varying axes: the numeric ones, then the nominal ones.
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

/// The nodes and bands only rule rows out. Distances are measured between `points`.
struct Tree {
  Space space;
  Array<Row> rows;
  Array<Weight> weights;
  Array<double> points;
  /// The root is the last. There are none in a *flat* index, where they could not prune.
  Array<Node> nodes;
  Array<FixedAxis> fixed;
  Array<std::uint32_t> axes;
  /// Followed by spare cells, so that whole vectors can be loaded.
  Array<float> cells;
  Bands bands;
  /// The rows as a sweep takes them. Only a flat index keeps them.
  Array<std::int32_t> rounded;
};

/// A tree, or a flat index. The choice depends on the rows alone.
Tree index_rows(const Communicator& comm, const Space& space, const Table& table,
                const Sample& sample);
Tree build_tree(const Communicator& comm, const Space& space, const Table& table,
                const Sample& sample);

double distance_between(const Space& space, const double* a, const double* b);
inline std::size_t measuring_work(const Space& space) {
  return 60 + space.width();
}

/// The three ways below find the same rows. This counts their work, and keeps to the cheapest.
void search_cheapest_way(const Tree& tree, std::span<const double> queries,
                         std::span<Nearest> nearest);

/// Searches through the nodes for one query, and returns the work done. If that is more than
/// `allowed`, the search is unfinished.
std::size_t descend(const Tree& tree, const double* query, Nearest& nearest,
                    std::size_t allowed = SIZE_MAX);

/// Searches through the bands, and returns the work done. It starts from a guess at the queries'
/// reaches, and leaves a better one.
double scan(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest,
            double& usual_reach);
/// What scanning costs a query, before any row is measured.
double scan_work(const Tree& tree);

/// Searches with neither: every query against every row, in blocks.
void sweep(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest);
Array<std::int32_t> round_rows(const Communicator& comm, const Tree& tree);

}  // namespace leanset
