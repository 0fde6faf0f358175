#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "leanset/table.hpp"
#include "neighbours/space.hpp"

namespace leanset {

/// A point is on the low side if its value on the axis is at most the threshold.
struct Cut {
  std::size_t axis = 0;
  double threshold = 0;
};

/// Where to divide these points. All may fall on one side.
Cut choose_cut(const Space& space, std::span<const double* const> points);

/// A leaf of a binary partition: a stretch of the order, and the number of splits above it.
struct Piece {
  std::size_t first;
  std::size_t count;
  std::size_t depth;
};

/// Positions of the items, reordered so that each piece is a stretch of items that lie close.
struct Partition {
  std::vector<Row> order;
  std::vector<Piece> pieces;
};

/// Of rows that are read from the table as needed: for coarse pieces of many rows.
Partition partition_rows(const Space& space, const Table& table, std::span<const Row> rows,
                         std::size_t largest_piece);
Partition partition_points(const Space& space, std::span<const double> points,
                           std::size_t largest_piece);

}  // namespace leanset
