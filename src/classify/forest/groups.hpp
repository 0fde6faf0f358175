#pragma once

#include <cstddef>
#include <cstdint>

#include "classify/forest/tree.hpp"
#include "classify/set_bits.hpp"

// Rows are scored in groups of 64, so that any set of a group's rows is one word.

namespace leanset::forest {

using RowSet = std::uint64_t;
inline constexpr std::size_t group_rows = 64;

/// A value for each row of a group.
template <class T>
struct alignas(64) PerRow {
  T values[group_rows];
};

/// Where a row's level stands among those of its group. The even rows come first, so that two
/// vectors of comparisons merge into one of bytes without a shuffle.
constexpr std::size_t cell_of(std::size_t row) {
  return row / 2 + row % 2 * (group_rows / 2);
}

struct TreeView {
  Node root;
  const Split* splits;
  const Vote* votes;

  /// Adds the shares of a mixed leaf to the sums of these rows. `sums` is by class.
  void add_shares(Node leaf, RowSet rows, PerRow<float>* sums) const {
    for_each_set_bit({&rows, 1}, [&](std::size_t row) {
      const Vote* vote = votes + (leaf - first_mixed_leaf);
      do {
        sums[vote->label].values[row] += vote->share;
      } while (!vote++->is_last);
    });
  }
};

}  // namespace leanset::forest
