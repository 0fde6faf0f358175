#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

// OneR + affinity propagation, the baseline of the HDR paper, after Chen et al. (2014): OneR
// chooses the features, and affinity propagation the rows. All ranks hold the table whole.

namespace leanset {

struct ExemplarOptions {
  std::size_t features = 1;
  /// About so many. Every class keeps at least one.
  std::int64_t rows = 1;
  std::uint64_t seed = 1;
};

struct ExemplarReduction {
  /// In rising order.
  std::vector<std::size_t> features;
  /// The exemplars, with raw values. Each has the weight of the rows that it stands for.
  Table table;
};

ExemplarReduction reduce_by_exemplars(const Communicator& comm, const Table& table,
                                      const ExemplarOptions& options);

}  // namespace leanset
