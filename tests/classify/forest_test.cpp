// The forest's fast code against plain loops: one cut at a time, and one row down one tree.

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "classify/forest/bootstrap.hpp"
#include "classify/forest/gini.hpp"
#include "classify/forest/model.hpp"
#include "classify/forest/used_cuts.hpp"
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
  return {table.classes.size(), levels.axes, std::move(grown.outlines), std::move(grown.splits),
          std::move(grown.votes)};
}

bool goes_right(const Axis& axis, const Column& column, Row row, Level cut) {
  const Code code = column.codes[row];
  if (column.is_numeric() && code != missing_code) {
    return column.numbers[code] > axis.bounds[rank_of(cut)];
  }
  return code < axis.levels.size() && axis.levels[code] > cut;
}

std::vector<double> walk(const Parameters& forest, const Table& table, Row row) {
  std::vector<double> scores(forest.classes);
  const Split* splits = forest.splits.data();
  const Vote* votes = forest.votes.data();
  for (const Trees::Outline tree : forest.outlines) {
    Node node = tree.root;
    while (node < first_leaf) {
      const auto [feature, cut, left, right] = splits[node];
      node = goes_right(forest.axes[feature], table.features[feature], row, cut) ? right : left;
    }
    if (node < first_mixed_leaf) {
      ++scores[node - first_leaf];
    } else {
      const Vote* vote = votes + (node - first_mixed_leaf);
      do {
        scores[vote->label] += vote->share;
      } while (!vote++->is_last);
    }
    splits += tree.splits;
    votes += tree.votes;
  }
  for (double& score : scores) score /= static_cast<double>(forest.outlines.size());
  return scores;
}

void on_each_vector_target(auto check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

struct ForestCase {
  ScatterShape shape;
  int trees = 8;
  int max_depth = 1000;
  bool is_small = true;
  std::size_t test_rows = 1101;
};

TEST(Forest, ScoresAreThoseOfAPlainWalk) {
  const std::vector<ForestCase> cases{
      {.shape = {.rows = 300, .missing = 0.1}},
      {.shape = {.rows = 300, .classes = 40, .levels = 0}, .trees = 33},
      {.shape = {.rows = 300, .levels = 0}, .max_depth = 2},
      {.shape = {.rows = 1}, .trees = 128},
      // Several blocks of rows, and dictionaries that are too long to list.
      {.shape = {.rows = 300, .levels = 0, .missing = 0.1}, .trees = 3, .test_rows = 170'000},
      {.shape = {.rows = 40'000, .levels = 0}, .trees = 5, .is_small = false},
      {.shape = {.rows = 40'000, .levels = 60}, .trees = 40, .is_small = false}};
  for (auto [shape, trees, max_depth, is_small, test_rows] : cases) {
    Table training = scatter(shape, 1);
    // Without the feature that tells the class, the trees grow large.
    if (!is_small) training.features.front() = training.features[1];
    const Parameters forest = grow_forest(training, trees, max_depth);
    ASSERT_EQ(with_used_cuts_only(forest).has_value(), is_small);

    // Stretched by half, some whole numbers fall on the bounds midway between them.
    shape.rows = test_rows;
    shape.missing = 0.1;
    shape.stretch = 1.5;
    shape.words = 7;
    Table test = scatter(shape, 2);
    test.features.front().name = training.features.front().name;
    const auto model = make_model(training, forest);
    const Grid<double> scores = model->scores(test);
    const std::vector<ClassId> predicted = model->predict(test);
    for (Row row = 0; row < test.rows(); ++row) {
      const auto found = scores.slice(row);
      const std::vector<double> expected = walk(forest, test, row);
      for (std::size_t c = 0; c < found.size(); ++c) ASSERT_NEAR(found[c], expected[c], 1e-6);
      ASSERT_EQ(predicted[row], std::ranges::max_element(found) - found.begin());
    }
    on_each_vector_target([&] { EXPECT_TRUE(model->scores(test) == scores); });
  }
}

/// How often the first tree of `grow_forest` has each of these rows.
std::vector<Weight> first_bootstrap(const RowsByClass& sample) {
  std::vector<Weight> counts(sample.rows.size());
  std::vector<Row> rows(counts.size());
  std::vector<ClassRun> runs(sample.labels.size());
  Random random(1, 0);
  draw_bootstrap(sample, random, counts.data(), rows.data(), runs.data());
  return counts;
}

TEST(Forest, ATreeClassifiesEveryRowOfItsBootstrap) {
  // Large nodes, many classes, and more features than are tried at once.
  const std::vector<ScatterShape> shapes{{.rows = 8000, .levels = 0},
                                         {.rows = 3000, .classes = 300, .levels = 0},
                                         {.rows = 600, .numeric = 150, .levels = 2}};
  for (const ScatterShape& shape : shapes) {
    Table table = scatter(shape, 1);
    table.features.front() = table.features[1];
    std::vector<Weight> weights(table.weights.begin(), table.weights.end());
    weights[5] = 1'000'000'000'000;
    table.weights = std::move(weights);
    const RowsByClass sample = group_by_class(table, all_rows(table));
    const std::vector<Weight> counts = first_bootstrap(sample);
    const Parameters first = grow_forest(table, 1, 1000);
    for (std::size_t at = 0; at < counts.size(); ++at) {
      const Row row = sample.rows[at];
      if (counts[at] == 0) continue;
      ASSERT_EQ(walk(first, table, row)[table.labels[row]], 1);
    }
    const Grid<double> scores = make_model(table, first)->scores(table);
    on_each_vector_target([&] {
      EXPECT_TRUE(make_model(table, grow_forest(table, 1, 1000))->scores(table) == scores);
    });
  }
}

TEST(Forest, FindsTheOneRowThatDiffersInALargeNode) {
  std::vector<double> cells(20'000);
  std::vector<ClassId> labels(cells.size());
  cells[77] = 1;
  std::fill(labels.begin() + 5000, labels.end(), 1);
  const Table table{.features = {numeric_column("x", cells)},
                    .classes = {"a", "b"},
                    .labels = std::move(labels),
                    .weights = std::vector<Weight>(cells.size(), 30)};
  EXPECT_THAT(walk(grow_forest(table, 5, 1000), table, 77), testing::ElementsAre(1, 0));
}

TEST(Forest, SetsARareClassApartByTheFeatureThatTellsIt) {
  Random random(2);
  std::vector<std::vector<double>> cells(3, std::vector<double>(8000));
  for (auto& column : cells) std::ranges::generate(column, [&] { return random.uniform(); });
  std::vector<ClassId> labels(8000);
  std::fill_n(labels.begin(), 5, 1);
  std::fill_n(cells[0].begin(), 5, 40);
  Table table{.classes = {"common", "rare"},
              .labels = std::move(labels),
              .weights = std::vector<Weight>(8000, 30)};
  table.features = {numeric_column("x", cells[0]), numeric_column("y", cells[1]),
                    numeric_column("z", cells[2]), numeric_column("x again", cells[0])};
  // Five trees in six draw a copy of x for their first split.
  const Parameters forest = grow_forest(table, 60, 1);
  const auto sets_apart = [](const Split& split) {
    return split.feature % 3 == 0 && rank_of(split.cut) > 7900;
  };
  EXPECT_GT(std::ranges::count_if(forest.splits, sets_apart), 40);
}

TEST(Forest, TheBootstrapDrawsEachCopyOnceOnAverage) {
  constexpr std::size_t rows = 100'000;
  for (const Weight copies : {1, 2, 32, 33, 1'000'000}) {
    double sum = 0;
    double squares = 0;
    for (const Weight count :
         first_bootstrap({{0}, {0, rows}, std::vector<Row>(rows), std::vector(rows, copies)})) {
      const double excess = static_cast<double>(count - copies) / std::sqrt(copies);
      sum += excess;
      squares += excess * excess;
    }
    EXPECT_NEAR(sum / rows, 0, 0.02);
    EXPECT_NEAR(squares / rows, 1, 0.03);
  }
}

/// The sum over both sides of weight times Gini impurity.
double impurity_after(const SearchRows& rows, std::uint32_t feature, Level cut) {
  double impurity = 0;
  for (const bool is_right : {false, true}) {
    double total = 0;
    double squares = 0;
    auto entry = rows.entries.begin();
    for (const ClassRun run : rows.runs) {
      double weight = 0;
      for (const auto end = entry + run.count; entry != end; ++entry) {
        if ((entry->levels[feature] > cut) == is_right) weight += entry->weight;
      }
      total += weight;
      squares += weight * weight;
    }
    if (total > 0) impurity += total - squares / total;
  }
  return impurity;
}

TEST(Forest, TheBestCandidateHasTheLeastGiniImpurity) {
  Random random(4);
  const std::vector<ClassRun> runs{{30, 0}, {1, 2}, {19, 3}};
  const std::vector<std::uint32_t> features{3, 1, 4, 0, 5, 9, 2, 6, 8, 7};
  const auto any_level = [&] { return level_at(random.below(65536)); };
  for (std::size_t count = 1; count <= most_features_at_once; ++count) {
    std::vector<Level> levels(50 * features.size());
    std::ranges::generate(levels, any_level);
    std::vector<SearchRows::Entry> entries(50);
    for (std::size_t row = 0; row < entries.size(); ++row) {
      entries[row] = {&levels[row * features.size()], 1310 - static_cast<Weight>(random.below(99))};
    }
    const SearchRows rows{entries, runs};
    Candidates candidates{.features = std::span(features).first(count), .count = cuts_at_once};
    double least = INFINITY;
    for (std::size_t place = 0; place < count; ++place) {
      for (Level& cut : candidates.cuts[place]) {
        cut = any_level();
        least = std::min(least, impurity_after(rows, features[place], cut));
      }
    }
    on_each_vector_target([&] {
      std::vector<ClassWeights> scratch(runs.size());
      const BestCandidate best = best_candidate(candidates, rows, scratch.data());
      EXPECT_NEAR(impurity_after(rows, features[best.place], best.cut), least, 1e-5 * least);
    });
  }
}

}  // namespace
}  // namespace leanset::forest
