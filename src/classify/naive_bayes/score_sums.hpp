#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "classify/aligned.hpp"
#include "classify/sparse_rows.hpp"

namespace leanset::naive_bayes {

/// Class scores that are sums of fixed-point terms, with a vector lane for each class. Integers
/// add up the same in any order and at any vector width.
struct ScoreSums {
  static constexpr std::size_t lanes = 8;

  /// A numeric feature that the sparse rows do not list.
  struct UnlistedFeature {
    const Codes* codes;
    /// The first code of each bin. A code that reaches n of them takes the n-th term after
    /// `first_term`, which is that of a missing cell.
    std::vector<Code> bin_edges;
    std::uint32_t first_term;
  };

  /// The classes, rounded up to a multiple of `lanes`.
  std::size_t width = 0;
  /// Terms of `width` values each, addressed by offset. Every sum starts from the first.
  std::vector<std::int32_t> terms;
  /// A copy of the term of each slot, which spares a look-up for each cell.
  Aligned<std::int32_t> slot_terms;
  std::vector<UnlistedFeature> unlisted;
  /// A smaller lead than this may be due to rounding.
  std::int32_t margin = 0;
};

/// For each row, the class with the highest sum, or `no_class` if another is within the margin.
void find_clear_winners(const ScoreSums& sums, const SparseRows& sparse, std::span<const Row> rows,
                        ClassId* winners);

}  // namespace leanset::naive_bayes
