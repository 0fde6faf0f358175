#include "select/ranking.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "select/query_budget.hpp"
#include "support/neighbour_oracle.hpp"
#include "support/world.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

Ranking rank(const Communicator& comm, const Table& table, const RankingOptions& options = {}) {
  Monitor monitor;
  return rank_features(comm, distinct_rows(comm, shard_of(comm, table)), options, monitor);
}

/// One row's mean difference to its ten nearest other copies in a class.
std::vector<double> mean_differences(const Table& table, const Differences& differences, Row query,
                                     ClassId label) {
  std::vector<Row> rows;
  std::vector<std::pair<double, Weight>> others;
  Weight copies = 0;
  for (Row row = 0; row < table.rows(); ++row) {
    const Weight weight = table.weight(row) - (row == query);
    if (table.labels[row] != label || weight == 0) continue;
    rows.push_back(row);
    others.emplace_back(differences.distance(false, table, query, row), weight);
    copies += weight;
  }
  const Weight k = std::min<Weight>(10, copies);
  const double last = kth_distance(others, k);
  double left = k;
  double tied = 0;
  for (const auto& [distance, weight] : others) {
    if (is_tied(distance, last)) {
      tied += weight;
    } else if (distance < last) {
      left -= weight;
    }
  }
  std::vector<double> means(table.features.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto [distance, weight] = others[i];
    const double share = is_tied(distance, last) ? left / tied : distance < last;
    for (std::size_t feature = 0; feature < means.size(); ++feature) {
      means[feature] += share * weight * differences.on(feature, table, query, rows[i]) / k;
    }
  }
  return means;
}

std::vector<double> brute_force_relieff(const Table& table) {
  const Differences differences(table, all_rows(table).rows);
  const std::vector<Weight> classes = class_weights(table);
  const double total = std::accumulate(classes.begin(), classes.end(), 0.0);
  std::vector<double> scores(table.features.size());
  for (Row query = 0; query < table.rows(); ++query) {
    const ClassId own = table.labels[query];
    for (std::size_t label = 0; label < classes.size(); ++label) {
      if (classes[label] == 0) continue;
      const double factor = label == own ? -1 : classes[label] / (total - classes[own]);
      const std::vector<double> means = mean_differences(table, differences, query, label);
      for (std::size_t feature = 0; feature < scores.size(); ++feature) {
        scores[feature] += factor * means[feature] * table.weight(query) / total;
      }
    }
  }
  return scores;
}

void expect_same_bits(const Ranking& a, const Ranking& b) {
  EXPECT_EQ(a.info_gain, b.info_gain);
  EXPECT_EQ(a.chi_squared, b.chi_squared);
  EXPECT_EQ(a.gain_ratio, b.gain_ratio);
  EXPECT_EQ(a.symmetric_uncertainty, b.symmetric_uncertainty);
  EXPECT_EQ(a.relieff, b.relieff);
  EXPECT_EQ(a.relieff_error, b.relieff_error);
  EXPECT_EQ(a.relieff_queries, b.relieff_queries);
}

TEST(Ranking, ReliefFEqualsBruteForce) {
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    Random random(seed);
    const Table table = scatter({.rows = 1 + random.below(seed * 4),
                                 .numeric = 1 + random.below(5),
                                 .nominal = random.below(3),
                                 .classes = 1 + random.below(5),
                                 .levels = random.below(2) * 4,
                                 .missing = seed % 3 == 0 ? 0.2 : 0,
                                 .words = seed % 4 == 0 ? 300U : 4U},
                                seed);
    const Ranking ranking = rank({}, table);
    EXPECT_THAT(ranking.relieff, Pointwise(DoubleNear(1e-11), brute_force_relieff(table))) << seed;
    EXPECT_THAT(ranking.relieff_error, testing::Each(0));
    EXPECT_EQ(ranking.relieff_queries, ranking.distinct_rows);
  }
}

TEST(RankingOnRanks, IsTheSameForAnyRanksRowOrderAndPlaceOfTheIndex) {
  for (const std::size_t rows : {2, 300, 9000}) {
    const Table table = scatter({.rows = rows, .levels = rows % 7 * 4, .missing = 0.1}, rows);
    std::vector<Row> order = all_rows(table).rows;
    Random(1).shuffle(order);
    const Table shuffled = take_rows(table, order);
    for (const std::int64_t queries : {rows, rows / 5 + 1}) {
      const Ranking alone = rank({}, table, {.queries = queries});
      expect_same_bits(rank(world(), shuffled, {.queries = queries}), alone);
      expect_same_bits(rank(world(), table, {.queries = queries, .index_bytes = 0}), alone);
    }
  }
}

TEST(RankingOnRanks, IsTheSameHoweverRowsWithRareNamesAreDivided) {
  for (const std::size_t nominal : {1, 2}) {
    const Table table =
        scatter({.rows = 6000, .numeric = 2, .nominal = nominal, .levels = 4, .words = 2000}, 1);
    const Ranking alone = rank({}, table);
    expect_same_bits(rank(world(), table), alone);
    expect_same_bits(rank(world(), table, {.index_bytes = 0}), alone);
  }
}

TEST(RankingOnRanks, IsTheSameWhetherTheRowsMoveToRegionsOrStay) {
  // Few features let boxes rule queries out, and many do not. With 40 classes, some have no rows
  // on some ranks.
  for (const ScatterShape shape : {ScatterShape{.rows = 5000, .numeric = 2, .levels = 0},
                                   {.rows = 1500, .numeric = 40, .nominal = 0, .levels = 0},
                                   {.rows = 600, .classes = 40, .levels = 0}}) {
    const Table table = scatter(shape, 1);
    const Ranking alone = rank({}, table);
    for (const std::int64_t index_bytes : {0, 50'000}) {
      expect_same_bits(rank(world(), table, {.index_bytes = index_bytes}), alone);
    }
  }
}

TEST(Ranking, SampledScoresStrayByTheirStandardErrors) {
  const Table table = scatter({.rows = 4000, .levels = 0}, 1);
  const Ranking exact = rank({}, table);
  double squares = 0;
  double queries = 0;
  constexpr int runs = 60;
  for (std::uint64_t seed = 1; seed <= runs; ++seed) {
    const Ranking sampled = rank({}, table, {.seed = seed, .queries = 1200});
    queries += static_cast<double>(sampled.relieff_queries) / runs;
    for (std::size_t feature = 0; feature < 3; ++feature) {
      const double miss = sampled.relieff[feature] - exact.relieff[feature];
      squares += std::pow(miss / sampled.relieff_error[feature], 2) / (3 * runs);
    }
  }
  EXPECT_NEAR(queries, 1200, 15);
  EXPECT_NEAR(std::sqrt(squares), 1, 0.2);
}

TEST(RankingOnRanks, ManyRowsGetFewerQueriesOnlyIfAllAreAboutEquallyFar) {
  const auto queries_for = [](const Communicator& comm, const Table& table) {
    const Space space(Norm::manhattan, table, extents_of(table));
    return default_queries(comm, shard_of(comm, table), space);
  };
  // On 24 independent features, nearly every row is within twice the tenth neighbour's distance.
  const Table wide = scatter({.rows = 260'000, .numeric = 24, .nominal = 0, .levels = 50}, 1);
  const std::int64_t bounded = queries_for(world(), wide);
  EXPECT_NEAR(bounded, 5e11 / (260'000 * 24), 4000);
  EXPECT_EQ(bounded, queries_for({}, wide));
  EXPECT_EQ(queries_for(world(), take_features(wide, std::vector<std::size_t>{0, 1, 2, 3})),
            250'000);
  const std::vector<Row> rows = all_rows(wide).rows;
  EXPECT_EQ(queries_for(world(), take_rows(wide, std::span(rows).first(250'000))), 250'000);
}

TEST(Ranking, SpreadsMissingCellsOverTheValues) {
  // Known: a has 3 + 1 and b has 0 + 4. The 4 missing cells of the first class go half to each.
  const Table table{.features = {nominal_column("w", std::vector<std::string>{"a", "a", "b", ""})},
                    .classes = {"c0", "c1"},
                    .labels = std::vector<ClassId>{0, 1, 1, 0},
                    .weights = std::vector<Weight>{3, 1, 4, 4}};
  const Ranking ranking = rank({}, table);
  const auto entropy = [](double p) { return -p * std::log2(p) - (1 - p) * std::log2(1 - p); };
  const double gain = entropy(7.0 / 12) - (entropy(5.0 / 6) + entropy(2.0 / 6)) / 2;
  EXPECT_NEAR(ranking.info_gain[0], gain, 1e-14);
  EXPECT_NEAR(ranking.gain_ratio[0], gain, 1e-14);
  EXPECT_NEAR(ranking.symmetric_uncertainty[0], 2 * gain / (1 + entropy(7.0 / 12)), 1e-14);
  EXPECT_NEAR(ranking.chi_squared[0], 12.0 * 18 * 18 / (6 * 6 * 7 * 5), 1e-13);
}

TEST(Ranking, ConstantAndEmptyFeaturesScoreZero) {
  Table table = scatter({.rows = 50}, 1);
  table.features[1] = numeric_column("constant", std::vector<double>(50, 7));
  table.features[2] = numeric_column("empty", std::vector<double>(50, NAN));
  const Ranking ranking = rank({}, table);
  for (const auto& scores : {ranking.info_gain, ranking.chi_squared, ranking.gain_ratio,
                             ranking.symmetric_uncertainty, ranking.relieff}) {
    EXPECT_THAT(scores, ElementsAre(testing::Gt(0), 0, 0, testing::_));
  }
}

TEST(Selection, KeepsTheUnionOfWhatIsAboveEachMean) {
  Ranking ranking{.features = {"a", "b", "c", "d", "e"},
                  .info_gain = {5, 1, 0, 0, 0},
                  .chi_squared = {2, 3, 2, 2, 1},
                  .gain_ratio = {0, 0, 9, 0, 0},
                  .relieff = {-1, -1, -1, 0, -1}};
  EXPECT_THAT(selected_features(ranking), ElementsAre(0, 1, 3));
  ranking.info_gain = ranking.chi_squared = ranking.relieff = std::vector<double>(5, 0.1);
  EXPECT_THAT(selected_features(ranking), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(above_mean({0.7, 0.7, 0.7}), testing::IsEmpty());
}

}  // namespace
}  // namespace leanset
