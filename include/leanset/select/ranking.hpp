#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "leanset/parallel/communicator.hpp"
#include "leanset/parallel/monitor.hpp"
#include "leanset/table/shard.hpp"

namespace leanset {

struct RankingOptions {
  std::uint64_t seed = 1;
  /// About how many distinct rows ReliefF takes as queries. If unset: all of them up to 250,000,
  /// and fewer where the index cannot prune (see docs/ranking.md).
  std::optional<std::int64_t> queries;
  /// The most bytes that ReliefF's index may take on a node. Above it the rows stay sharded and
  /// the queries travel, with the same result.
  std::int64_t index_bytes = std::int64_t{256} << 20;
};

/// One entry for each feature in every vector. It is the same on every rank.
struct Ranking {
  std::vector<std::string> features;
  std::vector<double> info_gain;
  std::vector<double> chi_squared;
  std::vector<double> gain_ratio;
  std::vector<double> symmetric_uncertainty;
  std::vector<double> relieff;
  /// The standard error that sampling the queries adds: 0 when every row was one.
  std::vector<double> relieff_error;
  std::int64_t distinct_rows = 0;
  std::int64_t relieff_queries = 0;
};

/// Scores every feature. `distinct` is the result of `distinct_rows`. Timed as phase "ranking".
Ranking rank_features(const Communicator& comm, const Shard& distinct,
                      const RankingOptions& options, Monitor& monitor);

/// The places of the scores that exceed their mean, in rising order.
std::vector<std::size_t> above_mean(const std::vector<double>& scores);

/// The features that ReliefF, chi-squared or information gain puts above its mean, in rising
/// order. If none stands out (there is one feature, or all score alike), all are kept.
std::vector<std::size_t> selected_features(const Ranking& ranking);

}  // namespace leanset
