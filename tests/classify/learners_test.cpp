#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "classify/classifier.hpp"
#include "classify/forest/bootstrap.hpp"
#include "classify/forest/tree.hpp"
#include "classify/svm/newton.hpp"
#include "leanset/error.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

using testing::Each;
using testing::ElementsAre;

const std::vector<std::string> learners{"gaussian-nb", "forest", "svm", "svm-rbf"};
const double missing = std::nan("");

struct Cells {
  std::vector<std::vector<double>> numeric;  ///< by column
  std::vector<std::string> words;
  std::vector<ClassId> labels;
};

Table table_of(const Cells& cells, std::size_t classes) {
  Table table{.labels = cells.labels};
  for (const auto& column : cells.numeric) table.features.push_back(numeric_column("x", column));
  if (!cells.words.empty()) table.features.push_back(nominal_column("word", cells.words));
  for (std::size_t c = 0; c < classes; ++c) table.classes.emplace_back(1, 'a' + c);
  return table;
}

/// Classes 0, 2 and 3 of 4, overlapping, with coarse and fine values and missing cells.
Cells noisy_cells(std::size_t rows) {
  Random random(5);
  Cells cells{.numeric = std::vector<std::vector<double>>(9)};
  for (std::size_t row = 0; row < rows; ++row) {
    const auto label = std::array<ClassId, 3>{0, 2, 3}[random.below(3)];
    cells.labels.push_back(label);
    for (std::size_t j = 0; j < cells.numeric.size(); ++j) {
      const double value = 3 * random.uniform() + (j % 4 == label);
      cells.numeric[j].push_back(random.below(10) == 0 ? missing : j < 4 ? round(value) : value);
    }
    cells.words.push_back(random.below(10) == 0 ? "" : std::to_string(label + random.below(5)));
  }
  return cells;
}

Sample first_rows(std::size_t count, Weight heaviest) {
  Sample sample;
  for (Row row = 0; row < count; ++row) {
    sample.rows.push_back(row);
    sample.weights.push_back(1 + row % heaviest);
  }
  return sample;
}

std::vector<ClassId> predictions(const ClassifierOptions& options, const Table& training,
                                 const Sample& sample, const Table& test,
                                 const Communicator& comm = Communicator()) {
  const auto classifier = make_classifier(comm, training, test, options);
  return classifier->train(comm, sample, 1)->predict(all_rows(test).rows);
}

TEST(LearnersOnRanks, PredictAsOneRankDoes) {
  const Table table = table_of(noisy_cells(700), 4);
  const Sample sample = first_rows(300, 3);
  for (const auto& name : learners) {
    const ClassifierOptions options{.name = name, .trees = 5};
    const auto shared = predictions(options, table, sample, table, world());
    EXPECT_EQ(shared, predictions(options, table, sample, table)) << name;
    EXPECT_THAT(shared, Each(testing::Ne(1))) << name << " predicts a class without rows";
  }
}

TEST(Learners, PredictTheSameOnAnyVectorWidth) {
  const Table table = table_of(noisy_cells(700), 4);
  const Sample sample = first_rows(300, 3);
  for (const auto& name : learners) {
    const ClassifierOptions options{.name = name, .trees = 5};
    const auto widest = predictions(options, table, sample, table);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(predictions(options, table, sample, table), widest) << name << " on " << target;
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Learners, LearnNothingFromRowsOutsideTheSample) {
  Cells cells = noisy_cells(700);
  const Table test = table_of(cells, 4);
  for (std::size_t row = 300; row < cells.labels.size(); ++row) {
    cells.labels[row] = 1;
    cells.words[row] = cells.words[0];
    for (auto& column : cells.numeric) column[row] = (column[row] - 1) * 50;
  }
  const Sample sample = first_rows(300, 3);
  for (const auto& name : learners) {
    EXPECT_EQ(predictions({name}, table_of(cells, 4), sample, test),
              predictions({name}, test, sample, test))
        << name;
  }
}

TEST(Learners, CountWeightsAsCopies) {
  const Table table = table_of(noisy_cells(700), 4);
  const Sample sample = first_rows(200, 4);
  std::vector<Row> copies;
  for (const Row row : sample.rows) copies.insert(copies.end(), sample.weights[row], row);
  const Table expanded = take_rows(table, copies);
  for (const std::string name : {"gaussian-nb", "svm", "svm-rbf"}) {
    const auto weighted = predictions({name}, table, sample, table);
    EXPECT_EQ(weighted, predictions({name}, expanded, all_rows(expanded), table)) << name;
    EXPECT_NE(weighted, predictions({name}, table, first_rows(200, 1), table)) << name;
  }
}

TEST(Learners, FollowTheHeavierOfConflictingRows) {
  const Table table = table_of({{{7, 7}, {missing, missing}}, {}, {0, 1}}, 2);
  for (const auto& name : learners) {
    EXPECT_THAT(predictions({name}, table, {{0, 1}, {2, 9}}, table), Each(1)) << name;
    EXPECT_THAT(predictions({name}, table, {{0, 1}, {9, 2}}, table), Each(0)) << name;
    EXPECT_THAT(predictions({name}, table, {{1}, {1}}, table), Each(1)) << name;
  }
}

TEST(Learners, GiveATieToTheEarlierClass) {
  const Table table = table_of({{{7, 7}}, {}, {2, 1}}, 3);
  for (const std::string name : {"naive-bayes", "gaussian-nb", "svm", "svm-rbf"}) {
    EXPECT_THAT(predictions({name}, table, {{0, 1}, {4, 4}}, table), Each(1)) << name;
  }
}

TEST(Learners, TakeValuesThatTrainingNeverSaw) {
  const Table training = table_of({{{0, 1, 8, 9}}, {"a", "b", "a", "b"}, {0, 0, 1, 1}}, 2);
  const Table test = table_of({{{-1, 1, 8, 10}}, {"a", "z", "z", "b"}, {0, 0, 1, 1}}, 2);
  for (const auto& name : learners) {
    EXPECT_THAT(predictions({name}, training, {{0, 1, 2, 3}, {5, 5, 5, 5}}, test),
                ElementsAre(0, 0, 1, 1))
        << name;
  }
}

TEST(Learners, RefuseWhatTheyCannotCompute) {
  const Table table = table_of({{{-1e308, 1e308}}, {}, {0, 1}}, 2);
  const Sample heavy{{0, 1}, {Weight{1} << 40, Weight{1} << 41}};
  EXPECT_THROW(predictions({"svm-rbf"}, table, heavy, table), Error);
  EXPECT_THROW(predictions({"gaussian-nb"}, table, heavy, table), Error);
  EXPECT_THROW(predictions({.name = "svm", .cost = 1e200}, table, heavy, table), Error);
  EXPECT_THAT(predictions({"svm"}, table, heavy, table), ElementsAre(0, 1));
  EXPECT_THAT(predictions({"forest"}, table, heavy, table), ElementsAre(0, 1));
}

TEST(SvmRbf, AHeavyRowGetsAllTheCopiesThatItNeeds) {
  const Table table = table_of({{{0, 1, 1, 2}}, {}, {0, 0, 1, 1}}, 2);
  const auto predict = [&](std::vector<Weight> weights) {
    return predictions({"svm-rbf"}, table, {{0, 1, 2, 3}, std::move(weights)}, table);
  };
  EXPECT_THAT(predict({3000, 1, 5, 3000}), ElementsAre(0, 1, 1, 1));
  EXPECT_THAT(predict({3000, 30, 50, 3000}), ElementsAre(0, 1, 1, 1));
  EXPECT_THAT(predict({3000, 50, 30, 3000}), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(predict({3000, 300, 500, 3000}), ElementsAre(0, 1, 1, 1));
  EXPECT_THAT(predict({3000, 500, 300, 3000}), ElementsAre(0, 0, 0, 1));
}

TEST(GaussianNb, AFarValueInOtherTestRowsChangesNothing) {
  const Table training = table_of({{{0, 1, 8, 9}}, {}, {0, 0, 1, 1}}, 2);
  Cells cells{{std::vector(50, 1e27)}, {}, std::vector<ClassId>(50)};
  cells.numeric[0][0] = 4;
  cells.numeric[0][1] = 5;
  const auto predicted =
      predictions({"gaussian-nb"}, training, all_rows(training), table_of(cells, 2));
  EXPECT_EQ(predicted[0], 0);
  EXPECT_EQ(predicted[1], 1);
}

TEST(Forest, CutsMidwayBetweenTheSamplesValues) {
  const Table table = table_of({{{0, 4.9, 5, 5.1, 10, missing}}, {}, {0, 1, 1, 0, 1, 0}}, 2);
  EXPECT_THAT(predictions({"forest"}, table, {{0, 4}, {20, 30}}, table),
              ElementsAre(0, 0, 0, 1, 1, 1));
}

TEST(Forest, AMissingCellGoesWithTheLowerOfTwoMedians) {
  const Table table = table_of({{{1, 2, missing}}, {}, {0, 1, 1}}, 2);
  EXPECT_THAT(predictions({"forest"}, table, {{0, 1}, {20, 20}}, table), ElementsAre(0, 1, 0));
}

/// The model stops asking trees about a row once the rest cannot change its class.
TEST(Forest, PredictsAsIfEveryTreeVoted) {
  const Table table = table_of(noisy_cells(3000), 4);
  const Sample sample = first_rows(100, 1);
  const RowsByClass rows = group_by_class(table, sample);
  const forest::Levels levels = forest::make_levels(Communicator(), table, rows);
  const ClassifierOptions options{.name = "forest", .trees = 9};
  std::vector<std::array<double, 4>> shares(table.rows());
  for (int number = 0; number < options.trees; ++number) {
    const auto tree = forest::grow_trees(levels, rows, std::vector{Random(1, number)}, 100);
    for (Row row = 0; row < table.rows(); ++row) {
      std::uint32_t at = 0;
      while (tree.nodes[at].left != at) {
        const auto [threshold, left, feature] = tree.nodes[at];
        double place = 0;
        levels.axes[feature].locate(table.features[feature], {&row, 1}, &place);
        at = place > threshold ? left + 1 : left;
      }
      for (const forest::Vote& vote : std::span(tree.votes).subspan(tree.nodes[at].first_vote())) {
        shares[row][vote.label] += vote.share;
        if (vote.is_last) break;
      }
    }
  }
  std::vector<ClassId> expected;
  expected.reserve(shares.size());
  for (const auto& row : shares) expected.push_back(std::ranges::max_element(row) - row.begin());
  EXPECT_TRUE(predictions(options, table, sample, table) == expected);
}

TEST(Forest, LearnsFromMissingCells) {
  const Table table = table_of({{{1, 2, 3, missing}}, {}, {0, 0, 0, 1}}, 2);
  EXPECT_THAT(predictions({"forest"}, table, {{0, 1, 2, 3}, {9, 9, 9, 9}}, table),
              ElementsAre(0, 0, 0, 1));
}

TEST(Forest, AStumpTakesTheCutOfLeastGiniImpurity) {
  // With weights this large the bootstrap hardly moves the optimum.
  constexpr Weight unit = Weight{1} << 40;
  Random random(3);
  for (const std::size_t rows : {5, 12, 16, 17, 40, 100}) {
    Cells cells{.numeric = {{}}};
    Sample sample;
    for (Row row = 0; row < rows; ++row) {
      cells.numeric[0].push_back(row);
      cells.labels.push_back(row * 3 / rows);
      sample.rows.push_back(row);
      sample.weights.push_back(unit * (1 + random.below(1000)));
    }
    std::vector<ClassId> expected;
    double most_purity = 0;
    for (std::size_t cut = 1; cut < rows; ++cut) {
      std::array<std::array<double, 3>, 2> sides{};
      for (const Row row : sample.rows) sides[row >= cut][cells.labels[row]] += sample.weights[row];
      double purity = 0;
      for (const auto& s : sides) {
        purity += (s[0] * s[0] + s[1] * s[1] + s[2] * s[2]) / (s[0] + s[1] + s[2]);
      }
      if (purity <= most_purity) continue;
      most_purity = purity;
      expected.assign(cut, std::ranges::max_element(sides[0]) - sides[0].begin());
      expected.resize(rows, std::ranges::max_element(sides[1]) - sides[1].begin());
    }
    const Table table = table_of(cells, 3);
    EXPECT_EQ(predictions({.name = "forest", .trees = 1, .max_depth = 1}, table, sample, table),
              expected);
  }
}

TEST(Forest, CutsAFeatureWithMoreValuesThanLevels) {
  Cells cells{.numeric = {{}}};
  for (int row = 0; row < 2 * 65536; ++row) {
    cells.numeric[0].push_back(row);
    cells.labels.push_back(row / 1000 % 2);
  }
  const Table table = table_of(cells, 2);
  const Sample sample{all_rows(table).rows, std::vector<Weight>(table.rows(), 30)};
  EXPECT_TRUE(predictions({.name = "forest", .trees = 1}, table, sample, table) == cells.labels);
}

TEST(Forest, TheBootstrapDrawsEachCopyOnceOnAverage) {
  constexpr int draws = 100'000;
  Random random(1);
  for (const Weight copies : {1, 2, 32, 33, 1'000'000}) {
    double sum = 0;
    double squares = 0;
    for (int draw = 0; draw < draws; ++draw) {
      const double excess = forest::bootstrap_count(copies, random) - static_cast<double>(copies);
      sum += excess / std::sqrt(copies);
      squares += excess * excess / copies;
    }
    EXPECT_NEAR(sum / draws, 0, 0.02);
    EXPECT_NEAR(squares / draws, 1, 0.03);
  }
}

/// The objective that the solver reaches on rows made by a formula, with this many nominal values.
double svm_objective(std::size_t values) {
  Cells cells{.numeric = std::vector<std::vector<double>>(5)};
  std::vector<double> signs;
  std::vector<double> costs;
  for (std::size_t i = 0; i < 2000; ++i) {
    for (std::size_t j = 0; j < 5; ++j) cells.numeric[j].push_back(i * i * (j + 3) % (97 + 2 * j));
    cells.words.push_back(std::to_string(i * 7 % values));
    cells.labels.push_back(0);
    signs.push_back(cells.numeric[0][i] + cells.numeric[1][i] + i % 23 > 110 ? 1 : -1);
    costs.push_back(1 + i % 5);
  }
  const Table table = table_of(cells, 1);
  const Sample sample = first_rows(2000, 5);
  const auto points = svm::Encoding(table, sample).encode(Communicator(), table, sample.rows);
  const auto plane = svm::NewtonSolver(points, costs).solve(signs);
  double objective = std::inner_product(plane.begin(), plane.end(), plane.begin(), 0.0) / 2;
  for (std::size_t i = 0; i < points.count; ++i) {
    const float* const x = points.dense_of(i);
    const double score =
        std::inner_product(x, x + points.dense_width, plane.begin(), plane[points.slots_of(i)[0]]);
    objective += costs[i] * std::pow(std::max(0.0, 1 - signs[i] * score), 2);
  }
  return objective;
}

// The values are those of scikit-learn 1.8's LinearSVC(dual=False, tol=1e-12) on the same rows.
TEST(Svm, ReachesLinearSvcsObjective) {
  EXPECT_NEAR(svm_objective(10) / 895.884977, 1, 1e-5);
  // Too many dimensions to factorise.
  EXPECT_NEAR(svm_objective(600) / 309.279755, 1, 1e-5);
}

}  // namespace
}  // namespace leanset
