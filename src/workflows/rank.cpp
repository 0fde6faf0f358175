#include "leanset/rank.hpp"

#include <utility>

#include "select/ranking.hpp"
#include "table/distinct.hpp"
#include "workflows/rows.hpp"

namespace leanset {

Results rank(const Input& input, const RankOptions& options, const Context& context) {
  const RankingOptions ranking = ranking_options(options.queries, options.seed);
  return run_job(context, options.seed, [&](Job& job) {
    check_files(job, input, options.reading);
    Shard rows = read_rows(job, input, options.reading).shard;
    rows = job.time("distinct", [&] { return distinct_rows(job.comm, std::move(rows)); });
    job.results.add(rank_features(job.comm, rows, ranking, job.monitor));
    finish(job);
  });
}

}  // namespace leanset
