#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "classify/svm/newton.hpp"
#include "leanset/error.hpp"
#include "leanset/learner.hpp"

namespace leanset {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::Pointwise;

const std::vector<std::string> learner_kinds{"gaussian-nb", "forest", "xgboost", "svm", "svm-rbf"};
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

std::unique_ptr<Model> trained(const LearnerPtr& learner, const Table& table,
                               const Sample& sample) {
  return learner->train(Communicator(), learner->prepare(Communicator(), table), sample, 1);
}

std::vector<ClassId> predictions(const LearnerPtr& learner, const Table& training,
                                 const Sample& sample, const Table& test) {
  return trained(learner, training, sample)->predict(test);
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
  for (const auto& name : learner_kinds) {
    EXPECT_EQ(predictions(make_learner(name), table_of(cells, 4), sample, test),
              predictions(make_learner(name), test, sample, test))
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
    const auto weighted = predictions(make_learner(name), table, sample, table);
    EXPECT_EQ(weighted, predictions(make_learner(name), expanded, all_rows(expanded), table))
        << name;
    EXPECT_NE(weighted, predictions(make_learner(name), table, first_rows(200, 1), table)) << name;
  }
}

TEST(Learners, FollowTheHeavierOfConflictingRows) {
  const Table table = table_of({{{7, 7}, {missing, missing}}, {}, {0, 1}}, 2);
  for (const auto& name : learner_kinds) {
    EXPECT_THAT(predictions(make_learner(name), table, {{0, 1}, {2, 9}}, table), Each(1)) << name;
    EXPECT_THAT(predictions(make_learner(name), table, {{0, 1}, {9, 2}}, table), Each(0)) << name;
    EXPECT_THAT(predictions(make_learner(name), table, {{1}, {1}}, table), Each(1)) << name;
  }
}

TEST(Learners, GiveATieToTheEarlierClass) {
  const Table table = table_of({{{7, 7}}, {}, {2, 1}}, 3);
  for (const std::string name : {"naive-bayes", "gaussian-nb", "xgboost", "svm", "svm-rbf"}) {
    EXPECT_THAT(predictions(make_learner(name), table, {{0, 1}, {4, 4}}, table), Each(1)) << name;
  }
}

TEST(Learners, TakeValuesThatTrainingNeverSaw) {
  const Table training = table_of({{{0, 1, 8, 9}}, {"a", "b", "a", "b"}, {0, 0, 1, 1}}, 2);
  const Table test = table_of({{{-1, 1, 8, 10}}, {"a", "z", "z", "b"}, {0, 0, 1, 1}}, 2);
  for (const auto& name : learner_kinds) {
    EXPECT_THAT(predictions(make_learner(name), training, {{0, 1, 2, 3}, {5, 5, 5, 5}}, test),
                ElementsAre(0, 0, 1, 1))
        << name;
  }
}

TEST(Learners, RefuseWhatTheyCannotCompute) {
  const Table table = table_of({{{-1e308, 1e308}}, {}, {0, 1}}, 2);
  const Sample heavy{{0, 1}, {Weight{1} << 40, Weight{1} << 41}};
  EXPECT_THROW(predictions(make_svm_rbf(), table, heavy, table), Error);
  EXPECT_THROW(predictions(make_gaussian_nb(), table, heavy, table), Error);
  EXPECT_THROW(predictions(make_svm({.cost = 1e200}), table, heavy, table), Error);
  EXPECT_THAT(predictions(make_svm(), table, heavy, table), ElementsAre(0, 1));
  EXPECT_THAT(predictions(make_forest(), table, heavy, table), ElementsAre(0, 1));
  EXPECT_THAT(predictions(make_xgboost(), table, heavy, table), ElementsAre(0, 1));
}

TEST(SvmRbf, AHeavyRowGetsAllTheCopiesThatItNeeds) {
  const Table table = table_of({{{0, 1, 1, 2}}, {}, {0, 0, 1, 1}}, 2);
  const auto predict = [&](std::vector<Weight> weights) {
    return predictions(make_svm_rbf(), table, {{0, 1, 2, 3}, std::move(weights)}, table);
  };
  EXPECT_THAT(predict({3000, 1, 5, 3000}), ElementsAre(0, 1, 1, 1));
  EXPECT_THAT(predict({3000, 30, 50, 3000}), ElementsAre(0, 1, 1, 1));
  EXPECT_THAT(predict({3000, 50, 30, 3000}), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(predict({3000, 300, 500, 3000}), ElementsAre(0, 1, 1, 1));
  EXPECT_THAT(predict({3000, 500, 300, 3000}), ElementsAre(0, 0, 0, 1));
}

/// The score of the first of two classes, from decision values for each.
double documented_score(double first, double second) {
  const auto weight = [](double value) { return value + std::hypot(value, 1); };
  return weight(first) / (weight(first) + weight(second));
}

TEST(Svm, ScoresTheSolutionForTwoPoints) {
  // Both points are inside the margin, so 3w + 2b = -2 and 2w + 5b = 0: w = -10/11 and b = 4/11.
  const auto model = make_svm()->fit(table_of({{{0, 1}}, {}, {0, 1}}, 2));
  const std::vector<double> places{-3, 0, 0.4, 0.41, 1, 50};
  const Grid<double> scores = model->scores(table_of({{places}, {}, std::vector<ClassId>(6)}, 2));
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double value = (4 - 10 * places[i]) / 11;
    EXPECT_NEAR(scores(i, 0), documented_score(value, -value), 1e-6) << places[i];
  }
}

TEST(Svm, RanksRowsFarBeyondTheMargin) {
  const auto model = make_svm()->fit(table_of({{{0, 1}}, {}, {0, 1}}, 2));
  const Grid<double> scores = model->scores(table_of({{{1e5, 2e5}}, {}, {0, 0}}, 2));
  EXPECT_LT(scores(0, 1), scores(1, 1));
}

TEST(SvmRbf, ScoresTheSolutionForAPointInEachClass) {
  // At this cost every coefficient is at its limit, and by symmetry every threshold is 0.
  constexpr double cost = 0.5;
  constexpr double gamma = 4;
  const std::vector<double> places{-0.5, 0, 0.125, 0.375, 0.625, 0.875, 2};
  for (const std::vector<double>& centres : {std::vector{0.0, 1.0}, std::vector{0.0, 0.5, 1.0}}) {
    const std::size_t classes = centres.size();
    std::vector<ClassId> labels(classes);
    std::iota(labels.begin(), labels.end(), 0);
    const auto model =
        make_svm_rbf({cost}, {gamma})->fit(table_of({{centres}, {}, labels}, classes));
    const auto scores = model->scores(table_of({{places}, {}, std::vector<ClassId>(7)}, classes));
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto kernel = [&](std::size_t c) {
        return std::exp(-gamma * std::pow(places[i] - centres[c], 2));
      };
      const auto decision_value = [&](std::size_t c) {
        double votes = 0;
        double least = INFINITY;
        for (std::size_t other = 0; other < classes; ++other) {
          if (other == c) continue;
          votes += kernel(c) > kernel(other);
          least = std::min(least, cost * (kernel(c) - kernel(other)));
        }
        return votes + least / (3 * (1 + std::abs(least)));
      };
      for (std::size_t c = 1; c < classes; ++c) {
        EXPECT_NEAR(scores(i, 0) / (scores(i, 0) + scores(i, c)),
                    documented_score(decision_value(0), decision_value(c)), 1e-6);
      }
    }
  }
}

/// P(row, class) under Gaussian Naive Bayes, for a table of these cells with every row of weight 1.
long double plain_joint(const Cells& cells, std::size_t row, ClassId label) {
  const auto moments = [&](const std::vector<double>& column, bool of_class) {
    long double count = 0;
    long double sum = 0;
    long double squares = 0;
    for (std::size_t i = 0; i < column.size(); ++i) {
      if (std::isnan(column[i]) || (of_class && cells.labels[i] != label)) continue;
      ++count;
      sum += column[i];
      squares += column[i] * column[i];
    }
    return std::pair(sum / count, squares / count - sum * sum / count / count);
  };
  long double joint = std::ranges::count(cells.labels, label);
  if (joint == 0) return 0;
  long double largest = 0;
  for (const auto& column : cells.numeric)
    largest = std::max(largest, moments(column, false).second);
  for (const auto& column : cells.numeric) {
    if (std::isnan(column[row])) continue;
    auto [mean, variance] = moments(column, true);
    variance += 1e-9 * largest;
    joint *= std::exp(-std::pow(column[row] - mean, 2) / (2 * variance)) / std::sqrt(variance);
  }
  if (cells.words[row].empty()) return joint;
  long double same = 1;
  long double present = nominal_column("word", cells.words).words.size() - 1;
  for (std::size_t i = 0; i < cells.words.size(); ++i) {
    same += cells.labels[i] == label && cells.words[i] == cells.words[row];
    present += cells.labels[i] == label && !cells.words[i].empty();
  }
  return joint * same / present;
}

TEST(GaussianNb, ScoresThePosteriors) {
  const Cells cells = noisy_cells(100);
  const Table table = table_of(cells, 4);
  const Grid<double> scores = make_gaussian_nb()->fit(table)->scores(table);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    std::array<long double, 4> joints;
    for (ClassId c = 0; c < 4; ++c) joints[c] = plain_joint(cells, row, c);
    const long double total = std::accumulate(joints.begin(), joints.end(), 0.0L);
    for (ClassId c = 0; c < 4; ++c) EXPECT_NEAR(scores(row, c), joints[c] / total, 1e-12);
  }
}

TEST(GaussianNb, AFarValueInOtherTestRowsChangesNothing) {
  const Table training = table_of({{{0, 1, 8, 9}}, {}, {0, 0, 1, 1}}, 2);
  Cells cells{{std::vector(50, 1e27)}, {}, std::vector<ClassId>(50)};
  cells.numeric[0][0] = 4;
  cells.numeric[0][1] = 5;
  const auto predicted =
      predictions(make_gaussian_nb(), training, all_rows(training), table_of(cells, 2));
  EXPECT_EQ(predicted[0], 0);
  EXPECT_EQ(predicted[1], 1);
}

TEST(Forest, CutsMidwayBetweenTheSamplesValues) {
  const Table table = table_of({{{0, 4.9, 5, 5.1, 10, missing}}, {}, {0, 1, 1, 0, 1, 0}}, 2);
  EXPECT_THAT(predictions(make_forest(), table, {{0, 4}, {20, 30}}, table),
              ElementsAre(0, 0, 0, 1, 1, 1));
}

TEST(Forest, AMissingCellGoesWithTheLowerOfTwoMedians) {
  const Table table = table_of({{{1, 2, missing}}, {}, {0, 1, 1}}, 2);
  EXPECT_THAT(predictions(make_forest(), table, {{0, 1}, {20, 20}}, table), ElementsAre(0, 1, 0));
}

TEST(Forest, LearnsFromMissingCells) {
  const Table table = table_of({{{1, 2, 3, missing}}, {}, {0, 0, 0, 1}}, 2);
  EXPECT_THAT(predictions(make_forest(), table, {{0, 1, 2, 3}, {9, 9, 9, 9}}, table),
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
    std::vector<std::vector<ClassId>> at_boundaries;
    double most_purity = 0;
    for (std::size_t cut = 1; cut < rows; ++cut) {
      std::array<std::array<double, 3>, 2> sides{};
      for (const Row row : sample.rows) sides[row >= cut][cells.labels[row]] += sample.weights[row];
      double purity = 0;
      for (const auto& s : sides) {
        purity += (s[0] * s[0] + s[1] * s[1] + s[2] * s[2]) / (s[0] + s[1] + s[2]);
      }
      std::vector<ClassId> classes(cut, std::ranges::max_element(sides[0]) - sides[0].begin());
      classes.resize(rows, std::ranges::max_element(sides[1]) - sides[1].begin());
      if (cells.labels[cut] != cells.labels[cut - 1]) at_boundaries.push_back(classes);
      if (purity <= most_purity) continue;
      most_purity = purity;
      expected = classes;
    }
    const Table table = table_of(cells, 3);
    const auto found = predictions(make_forest({.trees = 1, .max_depth = 1}), table, sample, table);
    if (rows <= 16) {
      EXPECT_EQ(found, expected);
    } else {
      // A larger node refines the best of 16 cuts, which may lie nearer to the other boundary.
      EXPECT_THAT(at_boundaries, testing::Contains(found));
    }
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
  EXPECT_TRUE(predictions(make_forest({.trees = 1}), table, sample, table) == cells.labels);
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
