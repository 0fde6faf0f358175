#include "synth/synth.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "table/distinct.hpp"

namespace leanset {
namespace {

TEST(Synth, RowsRepeatButAtLeastThirtyPercentAreDistinct) {
  for (const std::size_t rows : {500, 200'000}) {
    const auto distinct = group_by_features(synthetic_flows(1, 0, rows)).first_row.size();
    EXPECT_GT(distinct, 0.4 * rows);
    EXPECT_LT(distinct, 0.9 * rows);
  }
}

TEST(Synth, FewerRowsAreAPrefixAndOtherStreamsDiffer) {
  std::vector<std::uint64_t> longer = hash_features(synthetic_flows(1, 2, 300));
  longer.resize(100);
  EXPECT_EQ(hash_features(synthetic_flows(1, 2, 100)), longer);
  EXPECT_NE(hash_features(synthetic_flows(2, 2, 100)), longer);
  EXPECT_NE(hash_features(synthetic_flows(1, 3, 100)), longer);
}

TEST(Synth, ColumnsAreWellFormedEvenWithoutRows) {
  EXPECT_EQ(synthetic_flows(1, 0, 0).features.size(), 41);
  const Table table = synthetic_flows(1, 0, 50'000);
  for (const Column& column : table.features) {
    EXPECT_TRUE(std::ranges::is_sorted(column.words)) << column.name;
    column.codes.visit([&](auto codes) {
      const auto [least, most] = std::ranges::minmax(codes);
      EXPECT_GT(least, missing_code) << column.name;
      EXPECT_LT(least, most) << column.name;
      EXPECT_LT(most, column.dictionary_size()) << column.name;
    });
  }
}

}  // namespace
}  // namespace leanset
