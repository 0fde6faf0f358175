#include "workflows/curve_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/amount.hpp"
#include "base/option_name.hpp"
#include "curve/curve.hpp"
#include "curve/plan.hpp"
#include "workflows/rows.hpp"

namespace leanset {
namespace {

constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();

TrainingAndTest read_sides(Job& job, const Input& input, const CurveOptions& options) {
  const bool tests_distinct_rows =
      options.duplicates == Duplicates::once && options.test.input.empty();
  // A share of the rows as they stand can be nearly all of a class's distinct rows, or none.
  const ShareOf share_of = tests_distinct_rows ? ShareOf::distinct_rows : ShareOf::all_rows;
  const KeptRows keep{.source_rows = options.sampling == Sampling::picked,
                      .time = options.test.empty()};
  TrainingAndTest sides = read_training_and_test(job, input, options.reading, options.test, keep,
                                                 Testing::if_marked, share_of);
  if (tests_distinct_rows) require_distinct_rows(job.comm, sides.training.table);
  return sides;
}

/// The split that ordering by the shard's times would give. There is none if it leaves no test row.
std::optional<Pool> make_later_pool(const Communicator& comm, const Shard& shard,
                                    Duplicates duplicates, const PoolCap& cap) {
  const Sides sides = choose_test_rows(
      comm, shard.table, {parse_share(default_holdout, option_name("holdout")), SplitBy::order});
  if (comm.sum(std::ranges::count(sides, Side::test)) == 0) return std::nullopt;
  Split split = split_at(comm, shard, sides);
  Pool pool =
      make_capped_pool(comm, std::move(split.training), std::move(split.test), duplicates, cap);
  if (pool.test().rows() == 0) return std::nullopt;
  return pool;
}

}  // namespace

CurveRows read_curve_rows(Job& job, const Input& input, const CurveOptions& options) {
  TrainingAndTest sides = read_sides(job, input, options);
  CurveRows rows;
  job.time("distinct", [&] {
    std::optional<Shard> timed;
    if (!sides.test && !sides.training.table.metadata.empty()) timed = sides.training;
    rows.pool = make_capped_pool(job.comm, std::move(sides.training), std::move(sides.test),
                                 options.duplicates, plan_cap(options));
    if (!timed) return;
    const std::int64_t limit = rows.pool.population ? rows.pool.population->limit : no_limit;
    rows.later = make_later_pool(job.comm, *timed, options.duplicates,
                                 {.limit = limit, .seed = options.seed});
  });
  if (rows.pool.test().rows() == 0) {
    throw Error(fmt::format(
        "too few distinct rows for a fair test: every test row is a copy of a training row; {} "
        "keep tests on them all the same",
        option_name("duplicates")));
  }
  return rows;
}

}  // namespace leanset
