#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "leanset/rank.hpp"
#include "parallel/communicator.hpp"
#include "parallel/monitor.hpp"
#include "table/shard.hpp"

namespace leanset {

struct RankingOptions {
  std::uint64_t seed = 1;
  /// About how many distinct rows ReliefF takes as queries. If unset, `default_queries`.
  std::optional<std::int64_t> queries;
  /// The most bytes that ReliefF's index may take on a host. Above it the rows stay sharded and
  /// the queries travel, with the same result.
  std::int64_t index_bytes = std::int64_t{256} << 20;
};

/// Throws a UsageError if the queries are too few.
RankingOptions ranking_options(std::optional<std::int64_t> queries, std::uint64_t seed);

/// Scores every feature. `distinct` is the result of `distinct_rows`. Timed as phase "ranking".
Ranking rank_features(const Communicator& comm, const Shard& distinct,
                      const RankingOptions& options, Monitor& monitor);

/// The places of the scores that exceed their mean, in rising order.
std::vector<std::size_t> above_mean(const std::vector<double>& scores);

}  // namespace leanset
