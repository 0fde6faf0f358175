#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "audit/near_duplicates.hpp"
#include "audit/wrong_labels.hpp"
#include "base/random.hpp"
#include "leanset/learner.hpp"
#include "support/neighbour_oracle.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

/// Straight from the definition. The tables here have no missing cell.
class LogDistance {
 public:
  explicit LogDistance(const Table& table) : table_(table) {}

  double operator()(Row a, Row b) const {
    double sum = table_.labels[a] != table_.labels[b];
    for (const Column& column : table_.features) {
      if (!column.is_numeric()) {
        sum += column.codes[a] != column.codes[b];
        continue;
      }
      const auto place = [&](std::size_t code) {
        return std::copysign(std::log1p(std::abs(column.numbers[code])), column.numbers[code]);
      };
      const double range = place(column.numbers.size() - 1) - place(1);
      sum += std::pow((place(column.codes[a]) - place(column.codes[b])) / range, 2);
    }
    return std::sqrt(sum);
  }

 private:
  const Table& table_;
};

TEST(NearDuplicatesOnRanks, AreNearAnEarlierRowAndLeaveNoTwoNear) {
  // With one number the rows crowd, and it takes several rounds to thin them out.
  for (const std::size_t numeric : {1, 2}) {
    Table table = scatter({.rows = 2500, .numeric = numeric, .levels = 0, .words = 2}, numeric);
    std::vector<std::int64_t> positions(table.rows());
    std::iota(positions.begin(), positions.end(), 0);
    Random(1).shuffle(positions);
    table.source_rows = positions;
    const LogDistance distance(table);

    std::vector<Row> left = all_rows(table).rows;
    for (const NearDuplicate& one : find_near_duplicates(world(), table)) {
      ASSERT_EQ(std::erase(left, one.row), 1);
      ASSERT_LT(positions[one.original], positions[one.row]);
      ASSERT_NEAR(one.distance, distance(one.row, one.original), 1e-9);
      ASSERT_LE(one.distance, 0.01 + 1e-9);
    }
    EXPECT_LT(left.size(), 2300);
    for (std::size_t at = 0; at < left.size(); ++at) {
      for (std::size_t other = 0; other < at; ++other) {
        ASSERT_GT(distance(left[at], left[other]), 0.01 - 1e-9);
      }
    }
  }
}

TEST(WrongLabelsOnRanks, HaveTheChancesOfTheModelThatMadeThem) {
  // More classes than a row's votes list. Half the rows are plain, and half lie between two
  // classes.
  constexpr std::size_t classes = 9;
  constexpr double noise = 0.04;
  Random random(1);
  Table table{.classes = std::vector<std::string>(classes)};
  std::vector<ClassId> labels;
  Grid<double> truth({30'000, classes});
  for (std::size_t row = 0; row < truth.shape.front(); ++row) {
    const ClassId first = random.below(classes);
    const ClassId second = (first + 1) % classes;
    truth(row, first) = row % 2 == 0 ? 1 : 0.7;
    truth(row, second) = 1 - truth(row, first);
    const ClassId drawn = random.uniform() < truth(row, first) ? first : second;
    labels.push_back(random.uniform() < noise ? (drawn + 1 + random.below(classes - 1)) % classes
                                              : drawn);
  }
  table.labels = labels;
  std::vector<Votes> votes;
  votes.reserve(table.rows());
  for (Row row = 0; row < table.rows(); ++row) {
    votes.push_back(collect_votes(table, row, {row, 1}, truth.slice(row)));
  }

  const LabelCheck check = check_labels(world(), table, votes);
  if (!world().is_root()) return;
  EXPECT_TRUE(check.can_judge);
  EXPECT_GT(check.outvoted.size(), 5000);
  for (const OutvotedRow& one : check.outvoted) {
    const double own = truth(one.row, labels[one.row]);
    const double wrong = (1 - own) * noise / (classes - 1);
    ASSERT_NEAR(one.chance, wrong / (wrong + own * (1 - noise)), 0.02);
    ASSERT_EQ(one.is_suspect, own == 0);
  }
}

TEST(SmoothLeaves, BlurTheLabelsOfCommonClassesButNotOfARareOne) {
  constexpr std::size_t rows = 3000;
  constexpr std::size_t rare_rows = 12;
  Random random(1);
  std::vector<double> cells(rows);
  std::vector<ClassId> labels(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    cells[row] = random.uniform();
    labels[row] = row < rare_rows ? 2 : random.below(2);
  }
  const Table table{
      .features = {numeric_column("x", cells)}, .classes = {"a", "b", "rare"}, .labels = labels};
  const auto count_right = [&](bool is_smooth, std::size_t first, std::size_t end) {
    const auto predicted = make_forest({.smooth_leaves = is_smooth})->fit(table)->predict(table);
    std::size_t right = 0;
    for (std::size_t row = first; row < end; ++row) right += predicted[row] == labels[row];
    return right;
  };
  EXPECT_GT(count_right(false, rare_rows, rows), 0.98 * rows);
  EXPECT_LT(count_right(true, rare_rows, rows), 0.85 * rows);
  EXPECT_GE(count_right(true, 0, rare_rows), rare_rows - 2);
}

}  // namespace
}  // namespace leanset
