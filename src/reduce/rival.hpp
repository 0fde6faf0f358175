#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

// The method that the HDR paper measures itself against, after Chen et al. (2014): OneR chooses
// the features, and affinity propagation the rows. All ranks hold the table whole.

namespace leanset {

/// For each feature, the share of the rows that Holte's one-feature rule gets right.
std::vector<double> one_r_scores(const Communicator& comm, const Table& table);

struct RivalOptions {
  std::size_t features = 1;
  /// About so many. Every class keeps at least one.
  std::int64_t rows = 1;
  std::uint64_t seed = 1;
};

struct RivalReduction {
  /// In rising order.
  std::vector<std::size_t> features;
  /// The exemplars, with raw values. Each has the weight of the rows that it stands for.
  Table table;
};

RivalReduction reduce_by_exemplars(const Communicator& comm, const Table& table,
                                   const RivalOptions& options);

}  // namespace leanset
