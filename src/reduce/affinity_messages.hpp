#pragma once

#include <cstddef>
#include <vector>

namespace leanset {

/// The state of affinity propagation on one block. The matrices are [row, width].
struct AffinityMessages {
  /// Rows are padded to a multiple of this with columns of the least similarity.
  static constexpr std::size_t lanes = 16;
  static constexpr float least_similarity = -1e30F;
  /// The share of its old value that a message keeps.
  static constexpr float damping = 0.7F;

  std::size_t rows = 0;
  std::size_t width = 0;
  std::vector<float> similarities;
  std::vector<float> responsibilities;
  std::vector<float> availabilities;
  /// For each candidate k: r(k, k) + the sum of the other rows' positive r(i, k).
  std::vector<float> support;
};

/// Renews the availabilities, then the responsibilities, in one pass over the matrices.
void pass_messages(AffinityMessages& messages);

}  // namespace leanset
