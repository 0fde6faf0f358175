#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <set>
#include <tuple>

#include "base/random.hpp"
#include "choose/batch.hpp"
#include "choose/candidates.hpp"
#include "choose/point_set.hpp"
#include "support/cells.hpp"
#include "support/world.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

Table with_positions(Table table) {
  std::vector<std::int64_t> positions(table.rows());
  std::iota(positions.begin(), positions.end(), 0);
  table.source_rows = std::move(positions);
  return table;
}

Table table_of(const std::vector<double>& values) {
  return with_positions({.features = {numeric_column("x", values)},
                         .classes = {"a"},
                         .labels = std::vector<ClassId>(values.size())});
}

std::vector<std::int64_t> draw(const Communicator& comm, const Table& shard, std::size_t count,
                               double power, const CandidateRows::WeightOf& weight_of) {
  CandidateRows candidates(comm, shard, hash_features(shard), 1, no_limit);
  std::vector<std::int64_t> positions;
  // A second draw starts from the distances that the first left.
  for (const std::size_t part : {count / 2, count - count / 2}) {
    for (const DrawnRow& row : candidates.draw(part, weight_of, power))
      positions.push_back(row.source_row);
  }
  return positions;
}

float evenly(Row) {
  return 1;
}

TEST(PointSet, FindsTheLeastDistanceOrStopsBelowWhatIsEnough) {
  constexpr std::size_t width = 7;
  Random random(1);
  const auto random_point = [&] {
    std::vector<float> point(width);
    for (float& place : point) place = static_cast<float>(random.uniform());
    return point;
  };
  const std::vector<float> query = random_point();
  PointSet points(width);
  DistanceBound followed;
  float least = std::numeric_limits<float>::max();
  for (int added = 0; added < 150; ++added) {
    const std::vector<float> point = random_point();
    points.add(point.data());
    float squared = 0;
    for (std::size_t axis = 0; axis < width; ++axis)
      squared += (point[axis] - query[axis]) * (point[axis] - query[axis]);
    least = std::min(least, squared);
    points.tighten(query.data(), followed, 0);
    ASSERT_EQ(followed.squared, least);
  }
  DistanceBound early;
  points.tighten(query.data(), early, width);
  EXPECT_GE(early.squared, least);
  EXPECT_EQ(early.compared, PointSet::block_points);
}

TEST(CandidateRows, AreDrawnInProportionToTheirWeights) {
  std::vector<double> values(30'000);
  std::iota(values.begin(), values.end(), 0);
  const auto drawn = draw(Communicator(), table_of(values), 1000, 0,
                          [](Row row) { return std::array{0.F, 1.F, 4.F}[row % 3]; });
  const auto count_of = [&](int kind) {
    return std::ranges::count_if(drawn, [&](std::int64_t row) { return row % 3 == kind; });
  };
  EXPECT_EQ(count_of(0), 0);
  EXPECT_NEAR(count_of(2), 800, 50);
}

TEST(CandidateRows, ReachASmallFarClusterByDistanceAndTakeLittleOfIt) {
  std::vector<double> values(5000);
  for (int row = 0; row < 5000; ++row) values[row] = row < 10 ? 1e9 + row : 100 + row / 50.0;
  const auto far_rows = [&](double power) {
    return std::ranges::count_if(draw(Communicator(), table_of(values), 20, power, evenly),
                                 [](std::int64_t row) { return row < 10; });
  };
  EXPECT_EQ(far_rows(0), 0);
  EXPECT_EQ(far_rows(4), 1);
}

TEST(CandidateRowsOnRanks, GiveTheFirstOfEachSetOfCopiesAndThenRunOut) {
  const Table whole = with_positions(repetitive_table(1, 2000, 4));
  std::set<RowText> seen;
  std::vector<std::int64_t> firsts;
  for (Row row = 0; row < whole.rows(); ++row) {
    if (seen.insert(text_of(whole.features, row)).second) firsts.push_back(row);
  }
  for (const double power : {0, 2}) {
    EXPECT_THAT(draw(world(), uneven_shard(whole, 2).table, 1000, power, evenly),
                testing::UnorderedElementsAreArray(firsts));
  }
}

TEST(CandidateRowsOnRanks, AreDrawnAsOneRankDrawsThem) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Table whole = with_positions(repetitive_table(seed, 6000, 30));
    const Table shard = uneven_shard(whole, seed).table;
    for (const double power : {0, 1, 4})
      EXPECT_EQ(draw(world(), shard, 90, power, evenly), draw({}, whole, 90, power, evenly));
  }
}

TEST(BatchOnRanks, IsThatOfOneRankWhateverThePoolsLabels) {
  const Table whole = with_positions(repetitive_table(4, 4000, 20));
  std::vector<Row> first(60);
  std::iota(first.begin(), first.end(), 0);
  const Labelled labelled{take_rows(whole, first), take_rows(whole, std::vector<Row>())};
  const auto batch = [&](const Communicator& comm, const Table& pool) {
    std::vector<std::tuple<std::int64_t, PickReason, ClassId, ClassId>> rows;
    for (const auto& [row, reason, guess, other] :
         choose_batch(comm, labelled, pool, {make_forest({.trees = 10}), 50, 5}))
      rows.emplace_back(row, reason, guess, other);
    return rows;
  };
  Table hidden = uneven_shard(whole, 5).table;
  hidden.labels = std::vector<ClassId>(hidden.rows());
  const auto expected = batch(Communicator(), whole);
  EXPECT_EQ(expected.size(), 50);
  EXPECT_EQ(batch(world(), hidden), expected);
}

}  // namespace
}  // namespace leanset
