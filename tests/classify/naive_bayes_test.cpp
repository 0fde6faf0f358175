#include <fmt/format.h>
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "bins/mdl.hpp"
#include "leanset/learner.hpp"
#include "support/world.hpp"

// The plain classifier here follows the definitions row by row, and shares no code with the
// library.

namespace leanset {
namespace {

struct Example {
  double value;
  ClassId label;
};
using Examples = std::span<const Example>;

struct Spread {
  long double entropy = 0;
  int classes = 0;
};

Spread spread_of(Examples examples) {
  std::array<int, 40> counts{};
  for (const Example& example : examples) ++counts.at(example.label);
  Spread spread;
  for (const long double count : counts) {
    if (count == 0) continue;
    spread.entropy -= count / examples.size() * std::log2(count / examples.size());
    ++spread.classes;
  }
  return spread;
}

void cut_plainly(Examples sorted, CutCost cost, std::vector<double>& cuts) {
  const std::size_t n = sorted.size();
  std::size_t best = 0;
  std::size_t candidates = 0;
  long double lowest = INFINITY;
  for (std::size_t i = 1; i < n; ++i) {
    if (sorted[i - 1].value == sorted[i].value) continue;
    ++candidates;
    const long double entropy =
        (i * spread_of(sorted.first(i)).entropy + (n - i) * spread_of(sorted.subspan(i)).entropy) /
        n;
    if (entropy < lowest - 1e-14) std::tie(best, lowest) = std::pair(i, entropy);
  }
  if (best == 0) return;
  const auto [h, k] = spread_of(sorted);
  const auto [h1, k1] = spread_of(sorted.first(best));
  const auto [h2, k2] = spread_of(sorted.subspan(best));
  const long double price = std::log2(cost == CutCost::rows ? n - 1 : candidates) +
                            std::log2(std::pow(3.0L, k) - 2) - (k * h - k1 * h1 - k2 * h2);
  if (!(h - lowest > price / n)) return;
  cut_plainly(sorted.first(best), cost, cuts);
  cuts.push_back((sorted[best - 1].value + sorted[best].value) / 2);
  cut_plainly(sorted.subspan(best), cost, cuts);
}

/// A number, or a nominal code; NaN if missing.
double value_at(const Column& column, Row row) {
  const Code code = column.codes[row];
  return column.is_numeric() ? column.numbers[code] : code == missing_code ? NAN : 1.0 * code;
}

std::vector<Example> examples_of(const Table& table, std::size_t feature, const Sample& sample) {
  std::vector<Example> examples;
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    const Example example{value_at(table.features[feature], sample.rows[i]),
                          table.labels[sample.rows[i]]};
    if (!std::isnan(example.value)) examples.insert(examples.end(), sample.weights[i], example);
  }
  std::ranges::sort(examples, {}, &Example::value);
  return examples;
}

struct Answers {
  std::vector<ClassId> predicted;
  std::vector<double> scores;
};

Answers classify_plainly(const Table& training, const Sample& sample, const Table& test) {
  const std::size_t classes = training.classes.size();
  std::vector<long double> priors(classes, 1);
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    priors[training.labels[sample.rows[i]]] += sample.weights[i];
  }
  std::vector posteriors(test.rows(), priors);
  for (std::size_t feature = 0; feature < training.features.size(); ++feature) {
    const Column& column = training.features[feature];
    const std::vector<Example> examples = examples_of(training, feature, sample);
    std::vector<double> cuts;
    if (column.is_numeric()) cut_plainly(examples, CutCost::rows, cuts);
    const std::size_t bins = column.is_numeric() ? cuts.size() + 1 : column.words.size() - 1;
    const auto bin_of = [&](double value) -> std::size_t {
      if (!column.is_numeric()) return static_cast<std::size_t>(value) - 1;
      return std::ranges::count_if(cuts, [&](double cut) { return value > cut; });
    };
    std::vector counts(bins, std::vector<long double>(classes, 1));
    std::vector<long double> totals(classes, bins);
    for (const auto [value, label] : examples) {
      ++counts[bin_of(value)][label];
      ++totals[label];
    }
    for (Row row = 0; row < test.rows(); ++row) {
      const double value = value_at(test.features[feature], row);
      if (std::isnan(value) || bin_of(value) >= bins) continue;
      for (std::size_t c = 0; c < classes; ++c)
        posteriors[row][c] *= counts[bin_of(value)][c] / totals[c];
    }
  }
  Answers answers;
  for (auto& posterior : posteriors) {
    const long double tie = std::ranges::max(posterior) * (1 - 1e-15L);
    const ClassId winner =
        std::ranges::find_if(posterior, [&](auto p) { return p >= tie; }) - posterior.begin();
    answers.predicted.push_back(winner);
    for (std::size_t c = 0; c < classes; ++c) {
      const bool is_absent = priors[c] == 1;
      if (is_absent && c != winner) posterior[c] = 0;
    }
    const long double total = std::accumulate(posterior.begin(), posterior.end(), 0.0L);
    for (const long double p : posterior) answers.scores.push_back(static_cast<double>(p / total));
  }
  return answers;
}

/// Features of few and of many values that depend on the class, a tenth of their cells missing.
/// A test table has half-way values, which fall on cuts, and nominal values unseen in training.
Table random_table(Random& random, std::size_t rows, std::size_t classes, bool is_test) {
  Table table;
  for (std::size_t c = 0; c < classes; ++c) table.classes.push_back(fmt::format("{:02}", c));
  std::vector<ClassId> labels(rows);
  for (ClassId& label : labels) label = std::min(random.below(classes), random.below(classes));
  for (const std::uint64_t noise : {1, 2, 3, 40, 1000}) {
    std::vector<double> cells(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint64_t level =
          labels[row] * (noise + 1) % 7 * (noise / 2 + 1) + random.below(noise + 1);
      cells[row] = random.below(10) == 0 ? NAN : level + (is_test ? random.below(2) / 2.0 : 0);
    }
    table.features.push_back(numeric_column(fmt::to_string(noise), cells));
  }
  std::vector<std::string> words{"", "a", "b", "c", "never"};
  if (is_test) words.emplace_back("unseen");
  const auto code = [&](std::size_t row) {
    return is_test ? random.below(6) : (labels[row] + random.below(2)) % 4;
  };
  table.features.push_back({.name = "word", .words = words, .codes = Codes::make(6, rows, code)});
  table.labels = labels;
  return table;
}

Sample random_sample(Random& random, std::size_t rows) {
  Sample sample;
  for (Row row = 0; row < rows; row += 1 + random.below(3)) {
    sample.rows.push_back(row);
    sample.weights.push_back(random.below(8) == 0 ? 3 : 1);
  }
  return sample;
}

TEST(Mdl, EqualsThePlainRecursion) {
  std::size_t cuts_made = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const Table table = random_table(random, 2 + seed * 4, 2 + seed % 5, false);
    const Sample sample = random_sample(random, table.rows());
    for (std::size_t feature = 0; table.features[feature].is_numeric(); ++feature) {
      for (const CutCost cost : {CutCost::rows, CutCost::candidate_cuts}) {
        std::vector<double> cuts;
        cut_plainly(examples_of(table, feature, sample), cost, cuts);
        EXPECT_EQ(mdl_cuts(count_values(table, feature, sample), table.features[feature].numbers,
                           table.classes.size(), cost),
                  cuts)
            << seed;
        cuts_made += cuts.size();
      }
    }
  }
  EXPECT_GT(cuts_made, 300);
}

/// The search skips ranges of values by a bound, which only a long column puts to the test.
TEST(Mdl, EqualsThePlainRecursionOnLongColumns) {
  std::size_t cuts_made = 0;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const std::size_t classes = 2 + seed % 3;
    const std::size_t band = 20 + random.below(100);
    const bool mirrored = seed % 2 == 0;  // so that the best cut has an equal, far from it
    std::vector<double> cells(600);
    std::vector<ClassId> labels(cells.size());
    for (std::size_t row = 0; row < cells.size(); ++row) {
      cells[row] = seed % 4 < 2 ? row : row - row % 2;
      labels[row] = random.below(10) < 1 + seed % 7 ? random.below(classes) : row / band % classes;
      if (mirrored && row >= cells.size() / 2) labels[row] = labels[cells.size() - 1 - row];
    }
    const Table table{.features = {numeric_column("x", cells)},
                      .classes = std::vector<std::string>(classes),
                      .labels = labels};
    for (const CutCost cost : {CutCost::rows, CutCost::candidate_cuts}) {
      std::vector<double> cuts;
      cut_plainly(examples_of(table, 0, all_rows(table)), cost, cuts);
      EXPECT_EQ(mdl_cuts(count_values(table, 0), table.features[0].numbers, classes, cost), cuts)
          << seed;
      cuts_made += cuts.size();
    }
  }
  EXPECT_GT(cuts_made, 100);
}

TEST(Mdl, TakesTheLowerOfTwoEqualCuts) {
  // Either cut pays for itself, but after one the other does not.
  const Counts counts{{1, 0, 12}, {2, 0, 2}, {2, 1, 2}, {3, 1, 12}};
  const std::vector<double> numbers{NAN, 1, 2, 3};
  std::vector<Example> examples;
  for (const auto [code, label, weight] : counts)
    examples.insert(examples.end(), weight, {numbers[code], label});
  std::vector<double> cuts;
  cut_plainly(examples, CutCost::rows, cuts);
  EXPECT_EQ(cuts, std::vector{1.5});
  EXPECT_EQ(mdl_cuts(counts, numbers, 2, CutCost::rows), cuts);
}

TEST(NaiveBayesOnRanks, EqualsThePlainClassifierOnEveryVectorTarget) {
  for (std::size_t classes = 2; classes <= 40; classes += world().size()) {
    Random random(classes);
    const Table training = random_table(random, classes % 3 == 0 ? 12 : 500, classes, false);
    const Table other = random_table(random, 300, classes, true);
    const Table& test = classes % 2 == 0 ? training : other;
    const Sample sample = random_sample(random, training.rows());
    const Answers expected = classify_plainly(training, sample, test);
    const LearnerPtr learner = make_naive_bayes();
    const auto model = learner->train(world(), learner->prepare(world(), training), sample, 1);
    const auto prepared = learner->prepare(world(), test);
    const auto predictor = model->bind(world(), *prepared);
    EXPECT_THAT(predictor->scores(all_rows(test).rows).values,
                testing::Pointwise(testing::DoubleNear(1e-12), expected.scores));
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(predictor->predict(all_rows(test).rows), expected.predicted)
          << classes << " classes on " << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(NaiveBayes, ScoresAnAbsentClassOnlyWhereItIsPredicted) {
  // Every feature's third value is likelier in a class without rows, 1/3, than in the other, 1/5.
  Column column = nominal_column("x", std::vector<std::string>{"a", "b", "c"});
  column.declared = true;
  const Table table{.features = {column, column, column},
                    .classes = {"present", "absent"},
                    .labels = std::vector<ClassId>{0, 0, no_class}};
  const auto model = make_naive_bayes()->fit(table);
  EXPECT_THAT(model->predict(table), testing::ElementsAre(0, 0, 1));
  const double odds = 3 * std::pow(3.0 / 5, 3);
  EXPECT_THAT(
      model->scores(table).values,
      testing::Pointwise(testing::DoubleNear(1e-12),
                         std::vector<double>{1, 0, 1, 0, odds / (1 + odds), 1 / (1 + odds)}));
}

TEST(NaiveBayes, CutsTheWholeTableByItsLabelledRows) {
  // The sample could only be cut at 4.5, but the table's labelled rows are cut at 1.5.
  const Table table{.features = {numeric_column("x", std::vector<double>{0, 1, 2, 9, 3})},
                    .classes = {"a", "b"},
                    .labels = std::vector<ClassId>{0, 0, 1, 1, no_class},
                    .weights = std::vector<Weight>(5, 50)};
  const LearnerPtr learner = make_naive_bayes({.cuts_from_whole_table = true});
  const auto model =
      learner->train(Communicator(), learner->prepare(Communicator(), table), {{0, 3}, {1, 1}}, 1);
  EXPECT_THAT(model->predict(table), testing::ElementsAre(0, 0, 1, 1, 1));
}

}  // namespace
}  // namespace leanset
