// Both ways of scoring with a forest, against a walk of one row down one tree at a time.

#include <gmock/gmock.h>

#include "classify/forest/model.hpp"
#include "classify/forest/split_index.hpp"
#include "support/neighbour_oracle.hpp"

namespace leanset::forest {
namespace {

Parameters grow_forest(const Table& table, int trees, int max_depth) {
  const RowsByClass rows = group_by_class(table, all_rows(table));
  const Levels levels = make_levels(Communicator(), table, rows);
  std::vector<Random> streams;
  streams.reserve(trees);
  for (int tree = 0; tree < trees; ++tree) streams.emplace_back(1, tree);
  Trees grown = grow_trees(levels, rows, streams, {max_depth});
  return {table.classes.size(), levels.axes, std::move(grown.sizes), std::move(grown.nodes),
          std::move(grown.votes)};
}

std::vector<double> walk(const Parameters& forest, const Table& table, Row row) {
  std::vector<double> scores(forest.classes);
  const Node* nodes = forest.nodes.data();
  const Vote* votes = forest.votes.data();
  for (const Trees::Size size : forest.sizes) {
    std::uint32_t at = 0;
    while (nodes[at].left != at) {
      const Node& node = nodes[at];
      double place = 0;
      forest.axes[node.feature].locate(table.features[node.feature], {&row, 1}, &place);
      at = node.left + (place > node.threshold ? 1 : 0);
    }
    add_shares(votes + nodes[at].first_vote(), scores.data());
    nodes += size.nodes;
    votes += size.votes;
  }
  for (double& score : scores) score /= static_cast<double>(forest.sizes.size());
  return scores;
}

struct ForestCase {
  ScatterShape shape;
  int trees = 8;
  int max_depth = 1000;
  bool is_small = true;
};

TEST(Forest, ScoresAreThoseOfAPlainWalk) {
  const std::vector<ForestCase> cases{
      {.shape = {.rows = 300, .missing = 0.1}},
      {.shape = {.rows = 300, .classes = 40, .levels = 0}, .trees = 33},
      {.shape = {.rows = 300, .levels = 0}, .max_depth = 2},
      {.shape = {.rows = 1}, .trees = 128},
      {.shape = {.rows = 20'000, .levels = 0}, .trees = 5, .is_small = false}};
  for (auto [shape, trees, max_depth, is_small] : cases) {
    Table training = scatter(shape, 1);
    // Without the feature that tells the class, the trees grow large.
    if (!is_small) training.features.front() = training.features[1];
    const Parameters forest = grow_forest(training, trees, max_depth);
    ASSERT_EQ(index_splits(forest).has_value(), is_small);

    // Stretched by half, some whole numbers fall on the thresholds midway between them.
    shape.rows = 1101;
    shape.missing = 0.1;
    shape.stretch = 1.5;
    shape.words = 7;
    Table test = scatter(shape, 2);
    test.features.front().name = training.features.front().name;
    const auto model = make_model(training, forest);
    const Grid<double> scores = model->scores(test);
    const std::vector<ClassId> predicted = model->predict(test);
    for (Row row = 0; row < test.rows(); ++row) {
      const std::vector<double> found(scores.slice(row).begin(), scores.slice(row).end());
      ASSERT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-6), walk(forest, test, row)));
      ASSERT_EQ(predicted[row], std::ranges::max_element(found) - found.begin());
    }
  }
}

}  // namespace
}  // namespace leanset::forest
