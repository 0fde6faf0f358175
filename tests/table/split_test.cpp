#include "table/split.hpp"
#include "table/folds.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "leanset/error.hpp"
#include "support/cells.hpp"
#include "support/world.hpp"
#include "table/one_rank.hpp"

namespace leanset {
namespace {

using testing::ElementsAre;

Split hold_out(const Communicator& comm, const Shard& shard, const HoldoutOptions& options) {
  const Sides sides = choose_test_rows(comm, shard.table, options);
  require_test_side(comm, sides, options);
  return split_at(comm, shard, sides);
}

struct BothSides {
  Table training;
  Table test;
};

/// Also checks what every split must do: lose nothing, meet the share, and ignore the rank count.
BothSides split_and_check(const Table& table, const HoldoutOptions& options) {
  const Split split = hold_out(world(), uneven_shard(table, options.seed), options);
  const BothSides sides{replicate(world(), split.training), replicate(world(), split.test)};
  auto together = weigh_rows(sides.training);
  for (const auto& [row, weight] : weigh_rows(sides.test)) together[row] += weight;
  EXPECT_EQ(together, weigh_rows(table));
  for (std::size_t label = 0; label < table.classes.size(); ++label) {
    EXPECT_NEAR(1.0 * class_weights(sides.test)[label] / class_weights(table)[label], options.share,
                0.04);
  }
  EXPECT_EQ(rows_as_text(sides.test),
            rows_as_text(hold_out(alone, shard_of(alone, table), options).test.table));
  return sides;
}

void expect_apart(const std::vector<Column>& training, const std::vector<Column>& test) {
  std::set<RowText> seen;
  for (Row row = 0; row < training[0].codes.size(); ++row) seen.insert(text_of(training, row));
  for (Row row = 0; row < test[0].codes.size(); ++row) {
    EXPECT_FALSE(seen.contains(text_of(test, row)));
  }
}

Table numbered(const std::vector<ClassId>& labels, const std::vector<Weight>& weights) {
  std::vector<double> numbers(labels.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return {.features = {numeric_column("x", numbers)},
          .metadata = {numeric_column("time", numbers)},
          .classes = {"a", "b", "c"},
          .labels = labels,
          .weights = weights};
}

TEST(HoldoutOnRanks, KeepsIdenticalRowsOnOneSide) {
  const Table table = repetitive_table(1, 2000, 8);
  const BothSides first = split_and_check(table, {.seed = 1});
  expect_apart(first.training.features, first.test.features);
  EXPECT_NE(rows_as_text(first.test), rows_as_text(split_and_check(table, {.seed = 2}).test));
}

TEST(HoldoutOnRanks, KeepsGroupsOnOneSide) {
  const BothSides sides = split_and_check(repetitive_table(2, 2000, 400), {.by = SplitBy::group});
  expect_apart(sides.training.metadata, sides.test.metadata);
}

TEST(HoldoutOnRanks, TestsOnEachClassesLaterRows) {
  for (const double share : {0.3, 0.7}) {
    const auto [training, test] =
        split_and_check(repetitive_table(3, 2000, 400), {.share = share, .by = SplitBy::order});
    const auto time = [](const Table& table, Row row) {
      return table.metadata[0].numbers[table.metadata[0].codes[row]];
    };
    std::vector<double> latest(3, -1e9);
    for (Row row = 0; row < training.rows(); ++row) {
      latest[training.labels[row]] = std::max(latest[training.labels[row]], time(training, row));
    }
    for (Row row = 0; row < test.rows(); ++row) {
      EXPECT_GT(time(test, row), latest[test.labels[row]]);
    }
  }
}

TEST(HoldoutOnRanks, LeavesNoTestValueInATrainingDictionary) {
  const auto [training, test] = split_and_check(repetitive_table(4, 600, 900), {});
  for (const Column& column : training.features) {
    std::set<Code> used{missing_code};
    for (Row row = 0; row < training.rows(); ++row) used.insert(column.codes[row]);
    EXPECT_EQ(used.size(), column.dictionary_size());
  }
  const auto& seen = training.features[1].words;
  ASSERT_GT(test.features[1].words.size(), seen.size());
  EXPECT_TRUE(std::equal(seen.begin(), seen.end(), test.features[1].words.begin()));
}

TEST(Holdout, MeetsEachShareToTheRowWhenNoRowsRepeat) {
  std::vector<ClassId> labels(1110);
  std::fill_n(labels.begin(), 110, 1);
  std::fill_n(labels.begin(), 10, 2);
  for (const SplitBy by : {SplitBy::rows, SplitBy::order, SplitBy::group}) {
    const Split split = hold_out(alone, shard_of(alone, numbered(labels, {})), {.by = by});
    EXPECT_THAT(class_weights(split.test.table), ElementsAre(300, 30, 3));
  }
}

TEST(Holdout, PassesOverAHeavyRowWhenLightOnesMeetTheShare) {
  std::vector<Weight> weights(51, 1);
  weights.front() = 50;
  const Table table = numbered(std::vector<ClassId>(weights.size()), weights);
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const Split split = hold_out(alone, shard_of(alone, table), {.seed = seed});
    EXPECT_EQ(class_weights(split.test.table).front(), 30);
  }
}

TEST(HoldoutOnRanks, LeavesTrainingMoreThanTheRowThatIsMostOfAClass) {
  std::vector<Weight> weights(100, 1);
  weights.front() = 5000;
  const Table table = numbered(std::vector<ClassId>(weights.size()), weights);
  for (const SplitBy by : {SplitBy::rows, SplitBy::group}) {
    const Split split = hold_out(world(), uneven_shard(table, 1), {.by = by});
    EXPECT_EQ(replicate(world(), split.training).rows(), 35);
    EXPECT_EQ(class_weights(replicate(world(), split.test)).front(), 65);
  }
}

TEST(HoldoutOnRanks, MayTakeItsShareOfTheDistinctRows) {
  std::vector<Row> rows(100);
  std::iota(rows.begin(), rows.end(), Row{0});
  for (Row copy = 0; copy < 900; ++copy) rows.push_back(copy % 10);
  const Table table = take_rows(numbered(std::vector<ClassId>(100), {}), rows);
  const HoldoutOptions options{.share_of = ShareOf::distinct_rows};
  const Split split = hold_out(world(), uneven_shard(table, 1), options);
  const Table test = replicate(world(), split.test);
  EXPECT_EQ(weigh_rows(test).size(), 30);
  expect_apart(replicate(world(), split.training).features, test.features);
  EXPECT_EQ(rows_as_text(test),
            rows_as_text(hold_out(alone, shard_of(alone, table), options).test.table));
}

TEST(Holdout, TrainsOnRowsWhoseTimeIsMissing) {
  Table table = numbered(std::vector<ClassId>(6), {});
  table.metadata = {numeric_column("time", std::vector<double>{1, 4, NAN, -2, 3, NAN})};
  const Split split = hold_out(alone, shard_of(alone, table), {.by = SplitBy::order});
  EXPECT_THAT(rows_as_text(split.test.table),
              ElementsAre(ElementsAre("1", "a"), ElementsAre("4", "a")));
}

TEST(Holdout, LeavesEveryClassATrainingRow) {
  for (const SplitBy by : {SplitBy::rows, SplitBy::order, SplitBy::group}) {
    const HoldoutOptions options{.share = 0.95, .by = by};
    const Split split = hold_out(alone, shard_of(alone, numbered({0, 1, 1, 2, 2, 2}, {})), options);
    EXPECT_THAT(class_weights(split.training.table), ElementsAre(1, 1, 1));
    EXPECT_THROW(hold_out(alone, shard_of(alone, numbered({0, 1, 2}, {})), options), Error);
  }
}

TEST(HoldoutOnRanks, KeepsEachRowsPlaceInTheInput) {
  Table table = numbered({0, 0, 0, 1, 1, 1, 2, 2, 2}, {});
  EXPECT_TRUE(hold_out(world(), shard_of(world(), table), {}).test.table.source_rows.empty());
  table.source_rows = std::vector<std::int64_t>{0, 10, 20, 30, 40, 50, 60, 70, 80};
  const Split split = hold_out(world(), shard_of(world(), table), {.by = SplitBy::order});
  const auto places = [](const Shard& side) {
    const Array<std::int64_t> rows = replicate(world(), side).source_rows;
    return std::vector(rows.begin(), rows.end());
  };
  EXPECT_THAT(places(split.training), ElementsAre(0, 10, 30, 40, 60, 70));
  EXPECT_THAT(places(split.test), ElementsAre(20, 50, 80));
}

BothSides sides_of(const Table& table, const Folds& folds, int fold) {
  std::vector<Row> training;
  for (Row row = 0; row < table.rows(); ++row) {
    if (folds.trains_on(fold, row)) training.push_back(row);
  }
  return {take_rows(table, training), take_rows(table, folds.test_rows(fold))};
}

TEST(Folds, TestEachRowOnceAndNeverPartAUnit) {
  const Table table = repetitive_table(5, 2000, 8);
  for (const SplitBy by : {SplitBy::rows, SplitBy::group}) {
    const Folds folds(table, {.by = by});
    ASSERT_EQ(folds.count(), 5);
    std::map<RowText, Weight> tested;
    for (int fold = 0; fold < folds.count(); ++fold) {
      const auto [training, test] = sides_of(table, folds, fold);
      EXPECT_EQ(training.rows() + test.rows(), table.rows());
      const auto columns = by == SplitBy::rows ? &Table::features : &Table::metadata;
      expect_apart(training.*columns, test.*columns);
      for (const auto& [row, weight] : weigh_rows(test)) tested[row] += weight;
    }
    EXPECT_EQ(tested, weigh_rows(table));
  }
}

TEST(Folds, AreStratifiedAndLeaveEveryClassATrainingRow) {
  std::vector<ClassId> labels(111);
  std::fill_n(labels.begin(), 11, 1);
  labels.front() = 2;
  const Table table = numbered(labels, {});
  const Folds folds(table, {.most_units = 50});
  for (int fold = 0; fold < 5; ++fold) {
    const BothSides sides = sides_of(table, folds, fold);
    EXPECT_THAT(class_weights(sides.test), ElementsAre(10, 2, 0));
    EXPECT_THAT(class_weights(sides.training), ElementsAre(90, 8, 1));
  }
}

TEST(Folds, AreAsManyAsTheGroupsThatCanBeSpared) {
  Table table = numbered({0, 1, 2, 0, 1, 0}, {});
  table.metadata = {numeric_column("host", std::vector<double>{1, 1, 1, 2, 2, 3})};
  const Folds folds(table, {.by = SplitBy::group});
  ASSERT_EQ(folds.count(), 2);
  EXPECT_THAT(folds.test_rows(0), ElementsAre(5));
  EXPECT_THAT(folds.test_rows(1), ElementsAre(3, 4));
  table.metadata = {numeric_column("host", std::vector<double>(6))};
  EXPECT_EQ(Folds(table, {.by = SplitBy::group}).count(), 0);
}

TEST(Folds, ByOrderNeverTrainOnALateRow) {
  std::vector<ClassId> labels(25);
  std::fill_n(labels.begin(), 5, 1);
  const Table table = numbered(labels, {});
  const Folds all(table, {.by = SplitBy::order});
  ASSERT_EQ(all.count(), 1);
  EXPECT_THAT(all.test_rows(0), ElementsAre(4, 21, 22, 23, 24));
  const BothSides few = sides_of(table, Folds(table, {.by = SplitBy::order, .most_units = 2}), 0);
  EXPECT_THAT(class_weights(few.test), ElementsAre(2, 1, 0));
  EXPECT_THAT(class_weights(few.training), ElementsAre(16, 4, 0));
}

TEST(StratifiedSample, KeepsProportionsAndEveryClass) {
  const Table table = numbered({0, 0, 1, 1, 2}, {600, 100, 200, 99, 1});
  const auto drawn = [&](Weight count) {
    return class_weights(table, stratified_sample(table, count, 1));
  };
  EXPECT_THAT(drawn(1), ElementsAre(1, 1, 1));
  EXPECT_THAT(drawn(11), ElementsAre(7, 3, 1));
  EXPECT_THAT(drawn(900), ElementsAre(630, 269, 1));
  EXPECT_THAT(stratified_sample(table, 5000, 1).weights, ElementsAre(600, 100, 200, 99, 1));
}

TEST(StratifiedSample, GivesEveryCopyTheSameChance) {
  const Table table = numbered({0, 0, 0}, {1, 3, 6});
  for (const Weight count : {2, 7}) {
    std::vector<double> chances(3);
    for (std::uint64_t seed = 0; seed < 4000; ++seed) {
      const Sample sample = stratified_sample(table, count, seed);
      for (std::size_t at = 0; at < sample.rows.size(); ++at) {
        ASSERT_LE(sample.weights[at], table.weight(sample.rows[at]));
        chances[sample.rows[at]] += sample.weights[at] / 4000.0 / table.weight(sample.rows[at]);
      }
    }
    EXPECT_THAT(chances, testing::Each(testing::DoubleNear(count / 10.0, 0.025)));
  }
}

}  // namespace
}  // namespace leanset
