#include "table/shard.hpp"

#include <gmock/gmock.h>

#include "support/cells.hpp"
#include "support/world.hpp"
#include "table/by_class.hpp"
#include "table/counts.hpp"

namespace leanset {
namespace {

using ValueWeights = std::map<std::pair<std::string, ClassId>, Weight>;

ValueWeights count_plainly(const Table& table, std::size_t feature, const Sample& sample) {
  ValueWeights weights;
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    const Row row = sample.rows[i];
    weights[{text_of(table.features, row)[feature], table.labels[row]}] += sample.weights[i];
  }
  return weights;
}

ValueWeights as_map(Column column, const Counts& counts) {
  EXPECT_TRUE(
      std::ranges::is_sorted(counts, {}, [](Count c) { return std::pair(c.code, c.label); }));
  column.codes = Codes::make(column.dictionary_size(), counts.size(),
                             [&](std::size_t i) { return counts[i].code; });
  ValueWeights weights;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    weights.insert({{text_of({column}, i).front(), counts[i].label}, counts[i].weight});
  }
  return weights;
}

TEST(ShardOnRanks, ReplicatingGivesTheTableBack) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const Table table = repetitive_table(seed, 1500, seed % 2 == 0 ? 5 : 700);
    const Table whole = replicate(world(), uneven_shard(table, seed));
    EXPECT_EQ(rows_as_text(whole), rows_as_text(table));
    EXPECT_EQ(all_rows(whole).weights, all_rows(table).weights);
  }
}

TEST(ShardOnRanks, RowsKeepTheirSourceRows) {
  const Table table = with_identities(repetitive_table(1, 300, 5));
  const std::vector<Row> some{299, 7, 7, 0, 120};
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Table whole = replicate(world(), uneven_shard(table, seed));
    const Table taken = take_rows_on_host(world(), take_features(whole, {}), some);
    EXPECT_THAT(replicate(world(), shard_of(world(), taken)).source_rows,
                testing::ElementsAreArray(some));
  }
  EXPECT_TRUE(replicate(world(), uneven_shard(repetitive_table(1, 9, 5), 1)).source_rows.empty());
}

TEST(UnlabelledRows, BelongToNoClass) {
  const Table table{.features = {numeric_column("x", std::vector{1.0, 2.0, 3.0, 4.0})},
                    .classes = {"a", "b"},
                    .labels = std::vector<ClassId>{1, no_class, 0, 1},
                    .weights = std::vector<Weight>{1, 2, 4, 8}};
  EXPECT_THAT(class_weights(table), testing::ElementsAre(4, 9));
  EXPECT_THAT(class_weights(table, all_rows(table)), testing::ElementsAre(4, 9));
  EXPECT_THAT(group_by_class(table, all_rows(table)).rows, testing::ElementsAre(2, 0, 3));
  EXPECT_THROW(count_values(table, 0), std::logic_error);
}

TEST(ShardOnRanks, OwnersGetTheCountsOfTheWholeTable) {
  const Table table = repetitive_table(3, 900, 300);
  std::vector<std::int64_t> owners(table.features.size());
  const auto check = [&](std::size_t feature, const Column& column, const Counts& counts) {
    ++owners[feature];
    EXPECT_EQ(as_map(column, counts), count_plainly(table, feature, all_rows(table)));
  };
  for_each_owned_feature(world(), uneven_shard(table, 3).table, check);
  world().sum_each(owners);
  EXPECT_THAT(owners, testing::Each(1));
}

TEST(Counts, AreTheSameForAnySizeOfDictionaryAndOfWeights) {
  for (const std::size_t values : {3, 4000}) {
    for (const int weight_bits : {0, 30, 54}) {
      const Table table = repetitive_table(1, 600, values);
      Sample sample;
      for (Row row = 0; row < table.rows(); row += 3) {
        sample.rows.push_back(row);
        sample.weights.push_back((Weight{1} << weight_bits) + row % 2);
      }
      EXPECT_EQ(as_map(table.features[0], count_values(table, 0, sample)),
                count_plainly(table, 0, sample));
    }
  }
}

}  // namespace
}  // namespace leanset
