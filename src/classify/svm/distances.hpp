#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "classify/svm/encoding.hpp"

namespace leanset::svm {

inline constexpr std::size_t block_rows = 64;
/// A number for each row of a block.
using RowValues = std::array<double, block_rows>;

/// Up to `block_rows` points, turned so that a vector holds one feature of several of them.
struct PointBlock {
  /// Those from `first` on.
  PointBlock(const Points& rows, std::size_t first);

  /// Between one point and each of the block's.
  RowValues squared_distances(const Points& points, std::size_t point) const;

  std::vector<RowValues> numerics;
  std::vector<RowValues> slots;
  /// How many one-hot dimensions each row has set.
  RowValues ones{};
};

}  // namespace leanset::svm
