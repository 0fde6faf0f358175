#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <numeric>
#include <set>

#include "curve/draw.hpp"
#include "curve/measure.hpp"
#include "curve/plan.hpp"
#include "curve/test_model.hpp"
#include "fit/analysis.hpp"
#include "leanset/report.hpp"
#include "support/cells.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

using testing::Each;

Table unweighted_table(std::uint64_t seed, std::size_t rows, std::size_t values) {
  Table table = repetitive_table(seed, rows, values);
  table.weights = {};
  return table;
}

Pool pool_of(const Table& table, std::optional<Shard> test = {},
             Duplicates duplicates = Duplicates::keep) {
  return make_pool({}, in_rank_order({}, table), std::move(test), duplicates);
}

Weight total(std::span<const Weight> weights) {
  return std::reduce(weights.begin(), weights.end());
}

TEST(Draw, GivesEveryCopyTheSameChance) {
  const Pool pool = pool_of(unweighted_table(1, 200, 2));
  constexpr int draws = 4000;
  for (const Sampling sampling : {Sampling::random, Sampling::stratified}) {
    std::vector<double> drawn(pool.table.rows());
    for (int draw = 0; draw < draws; ++draw) {
      Random random(draw);
      const Sample sample = draw_sample(pool, 100, {.sampling = sampling}, random).sample;
      ASSERT_EQ(total(sample.weights), 100);
      for (std::size_t i = 0; i < sample.rows.size(); ++i) {
        ASSERT_LE(sample.weights[i], pool.table.weight(sample.rows[i]));
        drawn[sample.rows[i]] += sample.weights[i];
      }
    }
    for (Row row = 0; row < drawn.size(); ++row) {
      EXPECT_NEAR(drawn[row] / draws / pool.table.weight(row), 0.5, 0.04);
    }
  }
}

TEST(Draw, NeverPartsTheCopiesOfAWeightedRow) {
  const Pool pool = pool_of(repetitive_table(1, 200, 4));
  Random random(1);
  const Sample sample = draw_sample(pool, 60, {}, random).sample;
  ASSERT_EQ(sample.rows.size(), 60);
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    EXPECT_EQ(sample.weights[i], pool.table.weight(sample.rows[i]));
  }
}

TEST(Draw, RebalancingUsesTheSampleAlone) {
  const Pool pool = pool_of(unweighted_table(1, 900, 9));
  Random random(1);
  const Draw draw = draw_sample(pool, 300, {}, random);
  const Sample over =
      rebalance(pool.table, draw.sample, Rebalance::over, random).value_or(Sample{});
  EXPECT_EQ(over.rows, draw.sample.rows);
  EXPECT_THAT(class_weights(pool.table, over), Each(std::ranges::max(draw.units_by_class)));
  const Sample under =
      rebalance(pool.table, draw.sample, Rebalance::under, random).value_or(Sample{});
  EXPECT_TRUE(std::ranges::includes(draw.sample.rows, under.rows));
  EXPECT_THAT(class_weights(pool.table, under), Each(std::ranges::min(draw.units_by_class)));
}

TEST(Draw, KeepsRowsWithEqualFeaturesTogetherAndGivesEachTheSameChance) {
  const Pool pool = pool_of(repetitive_table(1, 200, 4), {}, Duplicates::once);
  ASSERT_FALSE(pool.next_duplicates.empty());
  const std::int64_t size = std::ssize(pool.units) / 2;
  constexpr int draws = 3000;
  std::vector<double> drawn(pool.table.rows());
  for (int draw = 0; draw < draws; ++draw) {
    Random random(draw);
    const Sample sample = draw_sample(pool, size, {}, random).sample;
    ASSERT_EQ(total(sample.weights), size);
    ASSERT_EQ(sample.rows.size(), size);
    std::set<RowText> seen;
    for (const Row row : sample.rows) {
      seen.insert(text_of(pool.table.features, row));
      ++drawn[row];
    }
    if (draw >= 20) continue;
    std::set<RowText> cut_short;
    for (Row row = 0; row < pool.table.rows(); ++row) {
      const RowText text = text_of(pool.table.features, row);
      if (seen.contains(text) && !std::ranges::binary_search(sample.rows, row))
        cut_short.insert(text);
    }
    EXPECT_LE(cut_short.size(), 1);
  }
  for (const double count : drawn) EXPECT_NEAR(count / draws, 0.5, 0.05);
}

class ByRowNumber : public Predictor {
 public:
  Grid<double> scores(std::span<const Row> rows) const override {
    Grid<double> scores({rows.size(), 3});
    for (std::size_t at = 0; at < rows.size(); ++at) scores(at, rows[at] % 3) = 1;
    return scores;
  }
};

TEST(TestModel, CountsEveryOtherCopyAndKnowsTheNovelOnes) {
  const Table table = unweighted_table(2, 700, 6);
  for (const bool fixed : {false, true}) {
    const Pool pool =
        fixed ? pool_of(table, in_rank_order({}, unweighted_table(3, 400, 6))) : pool_of(table);
    Random random(1);
    const Draw draw = draw_sample(pool, 150, {}, random);
    const Sample& drawn = draw.sample;
    std::vector<Weight> copies = all_rows(pool.test()).weights;
    std::set<RowText> seen;
    for (std::size_t i = 0; i < drawn.rows.size(); ++i) {
      seen.insert(text_of(pool.table.features, drawn.rows[i]));
      if (!fixed) copies[drawn.rows[i]] -= drawn.weights[i];
    }
    Grid<Weight> all({3, 3});
    Grid<Weight> novel({3, 3});
    for (Row row = 0; row < copies.size(); ++row) {
      all(pool.test().labels[row], row % 3) += copies[row];
      if (seen.contains(text_of(pool.test().features, row))) continue;
      novel(pool.test().labels[row], row % 3) += copies[row];
    }
    const TestCounts found = test_model(ByRowNumber(), pool, draw);
    EXPECT_TRUE(std::ranges::equal(found.all, to_sparse(all.values)));
    EXPECT_TRUE(std::ranges::equal(found.novel, to_sparse(novel.values)));
    EXPECT_LT(total(novel.values), total(all.values));
  }
}

TEST(TestModel, TestsNoRowWithTheFeaturesOfADrawnOne) {
  const Pool pool = pool_of(repetitive_table(2, 700, 6), {}, Duplicates::once);
  for (const Sampling sampling : {Sampling::random, Sampling::stratified}) {
    Random random(1);
    const Draw draw = draw_sample(pool, 41, {.sampling = sampling}, random);
    ASSERT_EQ(total(draw.units_by_class), 41);
    std::set<RowText> seen;
    for (const Row row : draw.sample.rows) seen.insert(text_of(pool.table.features, row));
    Grid<Weight> expected({3, 3});
    for (Row row = 0; row < pool.table.rows(); ++row) {
      expected(pool.table.labels[row], row % 3) +=
          !seen.contains(text_of(pool.table.features, row));
    }
    EXPECT_EQ(to_dense(test_model(ByRowNumber(), pool, draw).all, 3), expected.values);
  }
}

TEST(TestModel, SamplesALargeClassWithoutBias) {
  const Pool pool = pool_of(unweighted_table(2, 3000, 40), {}, Duplicates::once);
  Random random(1);
  const Draw draw = draw_sample(pool, 20, {}, random);
  const SparseConfusion whole = test_model(ByRowNumber(), pool, draw).all;
  constexpr std::uint64_t seeds = 400;
  std::vector<double> mean(9);
  bool was_sampled = false;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const SparseConfusion sampled =
        test_model(ByRowNumber(), pool, draw, {.seed = seed, .enough_rows = 100}).all;
    ASSERT_EQ(tested_rows(sampled, 3), tested_rows(whole, 3));
    was_sampled |= !std::ranges::equal(sampled, whole);
    for (const auto& [actual, predicted, rows] : sampled)
      mean[3 * actual + predicted] += static_cast<double>(rows) / seeds;
  }
  EXPECT_TRUE(was_sampled);
  for (const auto& [actual, predicted, rows] : whole)
    EXPECT_NEAR(mean[3 * actual + predicted], rows, 0.04 * rows);
}

std::string measured_archive(const Communicator& comm, const Shard& shard,
                             const std::string& name) {
  const CurveOptions options{.sizes = {"10%:50%:10%"},
                             .repeats = 2,
                             .learner = make_learner(name, {.forest = {.trees = 5}})};
  const Pool pool = make_pool(comm, shard, {}, options.duplicates);
  Curve curve = plan_curve(pool, options);
  measure_curve(comm, pool, options, curve);
  if (!comm.is_root()) return {};
  Results results;
  results.add(analyse(curve_points(results.add(curve), {}), {}));
  return to_json(results);
}

TEST(CappedPool, GrowsToHoldTheSizesUnlessItsLimitIsGiven) {
  const Table table = unweighted_table(1, 2000, 30);
  const auto largest_draw = [&](const CurveOptions& options) {
    PoolCap cap = plan_cap(options);
    cap.limit = 200;
    return make_capped_pool({}, in_rank_order({}, table), {}, Duplicates::keep, cap).largest_draw();
  };
  EXPECT_EQ(largest_draw({}), 200);
  EXPECT_EQ(largest_draw({.sizes = {"100"}}), 200);
  EXPECT_EQ(largest_draw({.sizes = {"100", "20%"}}), 500);
  EXPECT_EQ(largest_draw({.sizes = {"90%"}}), 2000);
  EXPECT_EQ(largest_draw({.sizes = {"20%"}, .pool_rows = 200}), 200);
  EXPECT_EQ(largest_draw({.grow = table.classes.back()}), 2000);
}

TEST(CurveOnRanks, IsTheSameOnEveryRankCountAndVectorTarget) {
  const Table table = unweighted_table(4, 400, 30);
  for (const std::string& name : learner_names()) {
    const std::string alone = measured_archive({}, in_rank_order({}, table), name);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      const std::string together = measured_archive(world(), uneven_shard(table, 4), name);
      EXPECT_TRUE(!world().is_root() || together == alone)
          << name << " on " << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

}  // namespace
}  // namespace leanset
