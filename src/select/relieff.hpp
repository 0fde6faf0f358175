#pragma once

#include <cstdint>
#include <vector>

#include "neighbours/space.hpp"
#include "select/queries.hpp"
#include "select/ranking.hpp"
#include "select/relief_sums.hpp"

namespace leanset {

struct Relief {
  std::vector<double> scores;
  std::vector<double> errors;
  std::int64_t queries = 0;
};

Relief relieff(const Communicator& comm, const Shard& distinct, const RankingOptions& options,
               Monitor& monitor);

/// What the two ways of finding ReliefF's neighbours share. They add the same terms to `sums`.
struct ReliefJob {
  const Communicator& comm;
  const Shard& distinct;
  const Space& space;
  const QueryDraw& draw;
  ReliefSums& sums;
  Monitor& monitor;
};

/// Each host holds an index of every class, and the ranks share out the queries.
void add_terms_from_whole_index(const ReliefJob& job);

/// Each rank indexes a share of the rows, a part at a time, and the queries go to those parts.
void add_terms_from_shards(const ReliefJob& job, std::int64_t index_bytes);

}  // namespace leanset
