#include "table/shard.hpp"

#include <gmock/gmock.h>

#include "support/cells.hpp"
#include "support/world.hpp"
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
