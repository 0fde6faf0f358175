#include <gmock/gmock.h>

#include "classify/evaluation.hpp"
#include "reduce/thin.hpp"
#include "support/neighbour_oracle.hpp"
#include "support/world.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

Sample condense(const Communicator& comm, const Table& table, Thinning options) {
  options.condense = true;
  return Thinner(comm, table).thin(options);
}

Table distinct_scatter(const ScatterShape& shape, std::uint64_t seed) {
  return distinct_rows({}, shard_of({}, scatter(shape, seed))).table;
}

/// For each class, the weight that knn takes from it or gives to it wrongly, as a share of its own.
std::vector<double> error_shares(const Table& table, const Sample& kept) {
  const auto confusion =
      evaluate_each({}, take_rows(table, kept), table, std::array{make_knn()}, 1).front().confusion;
  const std::vector<Weight> weights = class_weights(table);
  std::vector<double> shares(weights.size());
  for (std::size_t a = 0; a < weights.size(); ++a) {
    for (std::size_t b = 0; b < weights.size(); ++b) {
      const Weight errors = a == b ? 0 : confusion(a, b) + confusion(b, a);
      if (errors > 0) shares[a] += static_cast<double>(errors) / static_cast<double>(weights[a]);
    }
  }
  return shares;
}

Table on_a_line(const std::vector<double>& cells, std::vector<ClassId> labels,
                std::vector<Weight> weights = {}) {
  return {.features = {numeric_column("x", cells)},
          .classes = {"a", "b", "c"},
          .labels = std::move(labels),
          .weights = std::move(weights)};
}

TEST(Condense, KnnOnTheKeptRowsStaysWithinTheTolerance) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const Table table = distinct_scatter(
        {.rows = 20 * seed, .numeric = 6, .levels = 0, .missing = seed % 3 == 0 ? 0.05 : 0}, seed);
    const Sample exact = condense({}, table, {});
    EXPECT_THAT(error_shares(table, exact), testing::Each(0)) << seed;
    EXPECT_LT(exact.rows.size(), table.rows());
    const Sample loose = condense({}, table, {.tolerance = 0.1});
    EXPECT_THAT(error_shares(table, loose), testing::Each(testing::Le(0.1 + 1e-12))) << seed;
    if (seed < 10) continue;
    EXPECT_LT(loose.rows.size(), exact.rows.size());
  }
}

TEST(Condense, GetsRowsRightThatOnlyTheirNamesTellApart) {
  Table table = distinct_scatter({.rows = 3000, .numeric = 2, .levels = 2, .words = 5000}, 1);
  table = take_rows(table, group_by_features(table).first_row);
  EXPECT_THAT(error_shares(table, condense({}, table, {})), testing::Each(0));
}

TEST(Condense, ADroppedRowsWeightGoesToTheNearestKeptRowOfItsClass) {
  const Table table = distinct_scatter({.rows = 400, .levels = 0}, 1);
  const Sample kept = condense({}, table, {.drop_outvoted = true});
  const Differences differences(table, kept.rows);
  std::vector<Weight> expected(kept.rows.size());
  for (Row row = 0; row < table.rows(); ++row) {
    std::pair<double, std::size_t> nearest{INFINITY, 0};
    for (std::size_t i = 0; i < kept.rows.size(); ++i) {
      if (table.labels[kept.rows[i]] != table.labels[row]) continue;
      nearest = std::min(nearest, {differences.distance(true, table, row, kept.rows[i]), i});
    }
    expected[nearest.second] += table.weight(row);
  }
  EXPECT_EQ(kept.weights, expected);
}

TEST(Condense, AClassKeepsItsFloorEvenIfItIsAlwaysOutvoted) {
  const Table table = on_a_line({0, 1, 2, 3, 4, 2, 50, 51, 52, 53}, {0, 0, 0, 0, 0, 1, 2, 2, 2, 2},
                                {9, 9, 9, 9, 9, 1, 1, 1, 1, 1});
  const Sample kept =
      condense({}, table, {.drop_outvoted = true, .tolerance = 0.5, .min_per_class = 3});
  std::vector<int> rows(3);
  for (const Row row : kept.rows) ++rows[table.labels[row]];
  EXPECT_THAT(rows, testing::ElementsAre(testing::Ge(3), 1, 3));
  EXPECT_EQ(class_weights(table, kept), class_weights(table));
}

TEST(Condense, OfRowsWithEqualFeaturesGetsTheHeaviestRight) {
  const Table table = on_a_line({0, 1, 5, 5, 9, 10}, {0, 0, 0, 1, 0, 1}, {9, 1, 1, 2, 1, 9});
  EXPECT_THAT(condense({}, table, {}).rows,
              testing::AllOf(testing::Contains(3), testing::Not(testing::Contains(2))));
}

TEST(Condense, DropsALoneRowAmongAnotherClassOnlyWhenAsked) {
  const Table table =
      on_a_line({0, 1, 2, 3, 4, 5, 6, 50, 51, 52, 53}, {0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1});
  EXPECT_THAT(condense({}, table, {}).rows, testing::Contains(3));
  EXPECT_THAT(condense({}, table, {.drop_outvoted = true}).rows,
              testing::ElementsAre(testing::Ne(3), testing::Ge(7)));
}

TEST(CondenseOnRanks, IsTheSameAtAnyRankCount) {
  for (const std::size_t rows : {1, 5, 7000}) {
    const Table table = distinct_scatter({.rows = rows, .levels = 12, .missing = 0.02}, rows);
    for (const Thinning& options :
         {Thinning{}, {.drop_outvoted = true, .tolerance = 0.01, .min_per_class = 4}}) {
      const Sample alone = condense({}, table, options);
      const Sample together = condense(world(), table, options);
      EXPECT_EQ(together.rows, alone.rows);
      EXPECT_EQ(together.weights, alone.weights);
      EXPECT_EQ(class_weights(table, together), class_weights(table));
    }
  }
}

}  // namespace
}  // namespace leanset
