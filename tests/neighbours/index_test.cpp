#include "neighbours/index.hpp"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <map>

#include "neighbours/scalar_quantiser.hpp"
#include "neighbours/search.hpp"
#include "support/neighbour_oracle.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

using Found = std::map<Row, double>;

/// One search, by the tree alone, by brute force alone or by the whole index.
struct Search {
  Table training;
  Table test;
  Norm norm;
  Weight k;
  Sample sample = all_rows(training);
  Space space{norm, training, extents_of(training), extents_of(test)};

  std::vector<Found> through(auto search) const {
    std::vector<double> points;
    space.locate(test, all_rows(test).rows, points);
    std::vector<Nearest> nearest(test.rows());
    for (Nearest& one : nearest) one.reset(k);
    search(points, nearest);
    std::vector<Found> found(nearest.size());
    for (std::size_t query = 0; query < found.size(); ++query) {
      for (const Neighbour& row : nearest[query].found()) {
        EXPECT_TRUE(found[query].emplace(row.row, row.distance).second) << "found twice";
      }
    }
    return found;
  }
  std::vector<Found> by_tree(const Communicator& comm = {}) const {
    const Tree tree = build_tree(comm, space, training, sample);
    return through([&](const auto& points, auto& nearest) { search_tree(tree, points, nearest); });
  }
  std::vector<Found> by_brute_force() const {
    const Tree tree = build_tree({}, space, training, sample);
    return through(
        [&](const auto& points, auto& nearest) { search_by_brute_force(tree, points, nearest); });
  }
  std::vector<Found> by_index(const Communicator& comm = {}) const {
    const NeighbourIndex index(comm, space, training, sample);
    return through(
        [&](const auto& points, auto& nearest) { index.search(points, nearest, training.rows()); });
  }

  void expect_oracle(const std::vector<Found>& found) const {
    const Differences differences(training, sample.rows);
    for (Row query = 0; query < test.rows(); ++query) {
      std::vector<std::pair<double, Weight>> all;
      all.reserve(sample.rows.size());
      for (const Row row : sample.rows) {
        all.emplace_back(differences.distance(norm == Norm::euclidean, test, query, row),
                         training.weight(row));
      }
      const double last = kth_distance(all, k);
      for (const Row row : sample.rows) {
        const double distance = all[row].first;
        const bool is_neighbour = distance < last || is_tied(distance, last);
        ASSERT_EQ(found[query].contains(row), is_neighbour) << "query " << query << " row " << row;
        if (!is_neighbour) continue;
        ASSERT_NEAR(found[query].at(row), distance, 1e-13 * (1 + distance));
      }
    }
  }
};

Search random_search(std::uint64_t seed) {
  Random random(seed);
  ScatterShape shape{.rows = 1 + random.below(seed % 10 == 0 ? 6000 : 400),
                     .numeric = random.below(seed % 7 == 0 ? 70 : 7),
                     .nominal = random.below(3),
                     .levels = random.below(2) * (2 + random.below(10)),
                     .missing = random.below(3) == 0 ? 0.2 : 0,
                     .words = seed % 4 == 0 ? 300U : 4U};
  Table training = scatter(shape, seed);
  shape.rows = 13;
  shape.stretch = 1 + random.below(2);
  shape.missing = random.below(3) == 0 ? 0.2 : 0;
  return {std::move(training), scatter(shape, ~seed),
          random.below(2) == 0 ? Norm::euclidean : Norm::manhattan,
          static_cast<Weight>(1 + random.below(2) * random.below(seed % 3 == 0 ? 900 : 20))};
}

Table table_of(const std::vector<std::vector<double>>& columns) {
  Table table{.classes = {"a"}, .labels = std::vector<ClassId>(columns.front().size())};
  for (const auto& cells : columns) table.features.push_back(numeric_column("x", cells));
  return table;
}

TEST(NeighbourIndex, EqualsTheOracle) {
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    SCOPED_TRACE(seed);
    const Search search = random_search(seed);
    const std::vector<Found> found = search.by_tree();
    search.expect_oracle(found);
    ASSERT_EQ(search.by_brute_force(), found);
    ASSERT_EQ(search.by_index(), found);
  }
}

TEST(NeighbourIndex, GivesTheSameBitsOnEveryVectorWidth) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const Search search = random_search(seed);
    const std::vector<Found> found = search.by_tree();
    search.expect_oracle(found);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(search.by_tree(), found) << hwy::TargetName(target);
      EXPECT_EQ(search.by_brute_force(), found) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(NeighbourIndex, EqualsTheOracleWhereTheTreeCannotPrune) {
  // The first queries go through the tree, and the others meet several panels of rows.
  ScatterShape shape{.rows = 5000, .numeric = 28, .nominal = 2, .levels = 0, .missing = 0.05};
  const Table training = scatter(shape, 1);
  shape.rows = 41;
  for (const Norm norm : {Norm::euclidean, Norm::manhattan}) {
    const Search search{training, scatter(shape, 2), norm, 3};
    search.expect_oracle(search.by_index());
  }
}

TEST(NeighbourIndexOnRanks, HasNoNodesOnlyWhereTheyCouldNotPrune) {
  for (const double missing : {0.0, 0.01}) {
    ScatterShape shape{.rows = 7001, .numeric = 90, .levels = 0, .missing = missing};
    const Table training = scatter(shape, 1);
    shape.rows = 30;
    for (const Norm norm : {Norm::euclidean, Norm::manhattan}) {
      Search search{training, scatter(shape, 2), norm, 3};
      EXPECT_TRUE(index_rows(world(), search.space, training, search.sample).nodes.empty());
      EXPECT_EQ(search.by_index(world()), search.by_tree());

      // Now each row has a twin.
      std::vector<Row> twice(1000);
      for (Row row = 0; row < twice.size(); ++row) twice[row] = row / 2;
      const Table twins = take_rows(training, twice);
      EXPECT_FALSE(index_rows(world(), search.space, twins, all_rows(twins)).nodes.empty());
    }
  }
}

TEST(ScalarQuantiser, BoundsEveryDistanceFromBothSides) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    ScatterShape shape{.numeric = seed % 5 == 0 ? 150 : seed, .nominal = 0, .levels = 0};
    shape.missing = seed % 3 == 0 ? 0.2 : 0;
    const Table training = scatter(shape, seed);
    shape.stretch = seed % 4 == 0 ? 1.5 : 1;
    const Search search{training, scatter(shape, ~seed),
                        seed % 2 == 0 ? Norm::euclidean : Norm::manhattan};
    const ScalarQuantiser quantiser(search.space);
    std::vector<double> a, b;
    std::vector<std::int16_t> left(quantiser.width()), right(quantiser.width());
    for (Row row = 0; row < training.rows(); ++row) {
      search.space.locate(search.test, {&row, 1}, a);
      search.space.locate(training, {&row, 1}, b);
      const ScalarQuantiser::Query query = quantiser.quantise_query(a.data(), left.data());
      std::int32_t similarity = quantiser.quantise_row(b.data(), right.data());
      for (std::size_t i = 0; i < left.size(); ++i) {
        similarity +=
            search.norm == Norm::euclidean ? left[i] * right[i] : std::min(left[i], right[i]);
      }
      const double distance = distance_between(search.space, a.data(), b.data());
      ASSERT_LE(distance, quantiser.upper_bound(query, similarity)) << seed;
      ASSERT_GT(similarity, quantiser.threshold(query, distance)) << seed;
    }
  }
}

TEST(NeighbourIndex, TellsApartRowsThatQuantisationCannot) {
  const auto huddle = [](std::uint64_t seed, double missing) {
    // Two far rows squeeze the others into a few steps.
    Random random(seed);
    std::vector<std::vector<double>> columns(6, {-3000, 3000});
    for (auto& cells : columns) {
      while (cells.size() < 300)
        cells.push_back(random.uniform() < missing ? NAN : random.uniform());
    }
    return table_of(columns);
  };
  for (const Norm norm : {Norm::euclidean, Norm::manhattan}) {
    for (const double missing : {0.0, 0.3}) {
      const Search search{huddle(1, missing), huddle(2, missing), norm, 2};
      EXPECT_EQ(search.by_brute_force(), search.by_tree());
    }
  }
}

TEST(NeighbourIndexOnRanks, RowsThatDifferOnlyInRareNamesComeAsOne) {
  for (const std::size_t nominal : {1, 2}) {
    ScatterShape shape{.rows = 9000, .numeric = 1, .nominal = nominal, .levels = 3, .words = 9000};
    const Table training = scatter(shape, 1);
    shape.rows = 50;
    const Search search{training, scatter(shape, 2), Norm::manhattan, 20};
    const std::vector<Found> singly = search.by_tree();
    EXPECT_EQ(search.by_index(world()), singly);

    std::size_t rows = 0;
    std::size_t neighbours = 0;
    const auto check = [&](std::size_t query, std::span<const Neighbour> found) {
      std::map<std::pair<double, ClassId>, Weight> surplus;
      for (const Neighbour& row : found) {
        EXPECT_EQ(singly[query].at(row.row), row.distance);
        surplus[{row.distance, training.labels[row.row]}] += row.weight;
      }
      for (const auto& [row, distance] : singly[query]) {
        surplus[{distance, training.labels[row]}] -= training.weight(row);
      }
      EXPECT_THAT(surplus, testing::Each(testing::Pair(testing::_, 0)));
      rows += singly[query].size();
      neighbours += found.size();
    };
    NeighbourIndex(world(), search.space, training, search.sample)
        .for_each_nearest(search.test, all_rows(search.test).rows, search.k, check);
    EXPECT_LT(neighbours, rows / 5);
  }
}

TEST(NeighbourIndex, TellsApartRowsThatSinglePrecisionCannot) {
  std::vector<double> cells{-1e9};
  for (int value = 0; value < 500; ++value) cells.push_back(value * 3);
  for (const Norm norm : {Norm::euclidean, Norm::manhattan}) {
    const Search search{table_of({cells}), table_of({{1, 701, 1400}}), norm, 1};
    const std::vector<Found> found = search.by_tree();
    EXPECT_THAT(found[0], testing::ElementsAre(testing::Key(1)));
    EXPECT_THAT(found[1], testing::ElementsAre(testing::Key(235)));
    EXPECT_THAT(found[2], testing::ElementsAre(testing::Key(468)));
    EXPECT_EQ(search.by_brute_force(), found);
  }
}

TEST(NeighbourIndex, RoundingBreaksNoTie) {
  const Search search{table_of({{0, 2, 4, 10}}), table_of({{3}}), Norm::euclidean, 1};
  EXPECT_THAT(search.by_index()[0], testing::ElementsAre(testing::Key(1), testing::Key(2)));
}

TEST(NeighbourIndex, TakesTheLargestAndSmallestNumbers) {
  const Search wide{table_of({{-1.7e308, 0, 1.7e308}}), table_of({{1.6e308}}), Norm::euclidean, 1};
  EXPECT_THAT(wide.by_index()[0], testing::ElementsAre(testing::Key(2)));
  const Search narrow{table_of({{0, 1e-300}}), table_of({{1e308}}), Norm::euclidean, 1};
  EXPECT_THAT(narrow.by_tree()[0], testing::Contains(testing::Key(1)));
  EXPECT_EQ(narrow.by_brute_force(), narrow.by_tree());
  const Search gaps{table_of({{0, NAN, 1e-300}}), table_of({{1e308, -1e-290}}), Norm::euclidean, 1};
  EXPECT_EQ(gaps.by_brute_force(), gaps.by_tree());
}

TEST(NeighbourIndexOnRanks, BuiltTogetherEqualsBuiltAlone) {
  for (const std::size_t rows : {5, 5000, 40000}) {
    ScatterShape shape{.rows = rows, .numeric = 5, .levels = 30, .missing = 0.05, .words = 999};
    const Table training = scatter(shape, rows);
    shape.rows = 200;
    const Search search{training, scatter(shape, 1), Norm::manhattan, 10};
    const std::vector<Found> alone = search.by_tree();
    EXPECT_EQ(search.by_tree(world()), alone);
    EXPECT_EQ(search.by_index(world()), alone);
  }
}

}  // namespace
}  // namespace leanset
