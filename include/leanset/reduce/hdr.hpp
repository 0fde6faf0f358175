#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "leanset/bins/bins.hpp"
#include "leanset/parallel/monitor.hpp"
#include "leanset/reduce/relabel.hpp"
#include "leanset/reduce/thin.hpp"
#include "leanset/select/ranking.hpp"
#include "leanset/table/shard.hpp"

namespace leanset {

struct HdrOptions {
  /// k: the most bins that a numeric feature gets.
  int bins = 25;
  Scale scale = Scale::automatic;
  /// Stand for each set of merged rows by one of them, with its raw values, and not by their bins.
  bool originals = false;
  /// Keep the count of merged rows as a weight. Without it the result is the paper's.
  bool weights = true;
  /// Beyond the paper; none by default.
  Thinning thinning;

  bool operator==(const HdrOptions&) const = default;
};

struct Reduction {
  HdrOptions options;
  /// The places of the kept features among the input's, in rising order.
  std::vector<std::size_t> columns;
  std::vector<KeptFeature> features;
  /// As they are exported, in a canonical order.
  Shard rows;
};

/// Hybrid data reduction: selects features, bins the numeric ones, and merges the rows that have
/// become equal. `distinct` is the result of `distinct_rows`, and `ranking` of `rank_features`.
Reduction hdr(const Communicator& comm, const Shard& distinct, const Ranking& ranking,
              const HdrOptions& options, Monitor& monitor);

/// HDR on features of the caller's choice.
Reduction bin_and_merge(const Communicator& comm, const Shard& distinct,
                        std::vector<std::size_t> columns, const HdrOptions& options,
                        Monitor& monitor);

/// Merges the rows of one class that fall in the same bins. `kept` has exactly these features.
Shard merge_equal_bins(const Communicator& comm, const Shard& kept,
                       std::span<const KeptFeature> features, bool originals);

/// Rows with the input's features, in the form of the reduced rows: one out for each one in.
Shard apply_reduction(const Reduction& reduction, const Shard& rows);

}  // namespace leanset
