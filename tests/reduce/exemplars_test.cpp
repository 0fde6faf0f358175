#include "reduce/exemplars.hpp"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>
#include <set>

#include "base/random.hpp"
#include "reduce/affinity.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

using testing::ElementsAre;

/// Squared distances among 150 points of a plane.
Grid<double> scattered_costs() {
  constexpr std::size_t rows = 150;
  const auto x = [](std::size_t i) { return static_cast<double>(i * i * 37 % 1009) / 1000; };
  const auto y = [](std::size_t i) { return static_cast<double>(i * i * i * 53 % 1013) / 1000; };
  Grid<double> costs({rows, rows});
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t k = 0; k < rows; ++k) {
      costs(i, k) = std::pow(x(i) - x(k), 2) + std::pow(y(i) - y(k), 2);
    }
  }
  return costs;
}

std::set<std::uint32_t> distinct(const std::vector<std::uint32_t>& values) {
  return {values.begin(), values.end()};
}

/// Three classes of 1,400, 590 and 10 rows. Only features 1 and 3 tell them apart.
Table three_classes() {
  Random random(2);
  std::vector<ClassId> labels;
  std::vector<Weight> weights;
  std::vector<std::vector<double>> cells(4);
  for (int row = 0; row < 2000; ++row) {
    labels.push_back((row >= 1400) + (row >= 1990));
    weights.push_back(1 + row % 3);
    for (std::size_t j = 0; j < cells.size(); ++j) {
      cells[j].push_back(random.uniform() + j % 2 * labels.back());
    }
  }
  Table table{.classes = {"a", "b", "c"}, .labels = labels, .weights = weights};
  for (const auto& column : cells) table.features.push_back(numeric_column("x", column));
  return table;
}

// The exemplars are those of scikit-learn 1.8's affinity_propagation(-costs, preference=-price,
// damping=0.7).
TEST(AffinityPropagation, FindsScikitLearnsExemplarsOnAnyVectorWidth) {
  const Grid<double> costs = scattered_costs();
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_THAT(distinct(propagate_affinity(costs, 0.5)),
                ElementsAre(6, 35, 52, 92, 101, 114, 122, 128, 146));
    EXPECT_THAT(distinct(propagate_affinity(costs, 0.05)),
                ElementsAre(1, 5, 12, 14, 20, 33, 36, 38, 41, 51, 59, 61, 72, 93, 107, 110, 111,
                            116, 120, 121, 126, 131, 139, 148));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(AffinityPropagation, FindsAboutAsManyExemplarsAsWanted) {
  const Grid<double> costs = scattered_costs();
  for (const std::size_t wanted : {1, 2, 10, 50, 140, 150}) {
    EXPECT_NEAR(distinct(choose_exemplars(costs, wanted)).size(), wanted, 0.1 * wanted);
  }
  EXPECT_EQ(distinct(choose_exemplars(Grid<double>({20, 20}), 5)).size(), 1U);
}

TEST(ExemplarsOnRanks, KeepsTheBestFeaturesAboutTheRowsWantedAndAllTheWeight) {
  const Table table = three_classes();
  for (const std::int64_t rows : {3, 100, 600}) {
    const auto shared = reduce_by_exemplars(world(), table, {.features = 2, .rows = rows});
    EXPECT_THAT(shared.features, ElementsAre(1, 3));
    EXPECT_NEAR(shared.table.rows(), rows, 1 + 0.1 * rows);
    EXPECT_EQ(class_weights(shared.table), class_weights(table));

    const auto alone = reduce_by_exemplars(Communicator(), table, {.features = 2, .rows = rows});
    EXPECT_TRUE(std::ranges::equal(shared.table.weights, alone.table.weights));
  }
}

}  // namespace
}  // namespace leanset
