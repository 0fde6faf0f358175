#include "table/distinct.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/random.hpp"
#include "support/cells.hpp"
#include "support/world.hpp"
#include "table/one_rank.hpp"

namespace leanset {
namespace {

/// The whole hash, one that often collides and still spreads over ranks, and a constant.
constexpr HashBits hashes[] = {{}, {0xc000000000000001}, {0}};

Table some_table(std::uint64_t seed) {
  Random random(seed, 1);
  return repetitive_table(seed, seed == 0 ? 0 : random.below(400), 1 + random.below(6));
}

Table shuffled(const Table& table, std::uint64_t seed) {
  std::vector<Row> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  Random(seed).shuffle(rows);
  return take_rows(table, rows);
}

std::set<RowText> texts_of(const std::vector<Column>& columns) {
  std::set<RowText> texts;
  for (std::size_t row = 0; row < columns[0].codes.size(); ++row) {
    texts.insert(text_of(columns, row));
  }
  return texts;
}

TEST(DistinctOnRanks, EqualsAMapInOneOrderHoweverTheRowsArrive) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Table table = some_table(seed);
    for (const HashBits bits : hashes) {
      const Shard shard = distinct_rows(world(), uneven_shard(shuffled(table, seed), seed), bits);
      const Table whole = replicate(world(), shard);
      EXPECT_EQ(weigh_rows(whole), weigh_rows(table));
      EXPECT_EQ(whole.rows(), weigh_rows(table).size());
      EXPECT_EQ(rows_as_text(whole),
                rows_as_text(distinct_rows(alone, shard_of(alone, table), bits).table));

      const RowGroups groups = group_by_features(shard.table);
      EXPECT_TRUE(std::ranges::is_sorted(groups.group_of_row));
      EXPECT_EQ(world().sum(groups.first_row.size()), texts_of(table.features).size());
    }
  }
}

TEST(DistinctOnRanks, KeepTheLowestSourceRowAndSayWhereEachRowWent) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const Table table = with_identities(some_table(seed));
    const std::vector<RowText> texts = rows_as_text(table);
    const Shard input = uneven_shard(shuffled(table, seed), seed);
    for (const HashBits bits : hashes) {
      const auto [distinct, position_of_row] = distinct_rows_with_map(world(), input, bits);
      const Table whole = replicate(world(), distinct);
      const std::vector<RowText> merged = rows_as_text(whole);
      EXPECT_EQ(weigh_rows(whole), weigh_rows(table));
      EXPECT_EQ(merged, rows_as_text(distinct_rows(alone, shard_of(alone, table), bits).table));
      for (Row row = 0; row < whole.rows(); ++row) {
        EXPECT_EQ(whole.source_rows[row], std::ranges::find(texts, merged[row]) - texts.begin());
      }
      EXPECT_EQ(position_of_row.size(), input.table.rows());
      for (Row row = 0; row < position_of_row.size(); ++row) {
        EXPECT_EQ(merged.at(position_of_row[row]), texts[input.table.source_rows[row]]);
      }
    }
  }
}

TEST(DistinctOnRanks, HashesLargeAndSmallDictionariesAlike) {
  std::vector<double> cells(140'000);
  for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = row % 70'000;
  const Table table{.features = {numeric_column("x", cells)},
                    .classes = {"a"},
                    .labels = std::vector<ClassId>(cells.size())};
  const Table whole = replicate(world(), distinct_rows(world(), uneven_shard(table, 3)));
  EXPECT_EQ(whole.rows(), 70'000);
  EXPECT_THAT(whole.weights, testing::Each(2));

  Table few = take_rows(table, std::vector<Row>{5});
  few.features = {numeric_column("x", std::vector{5.0})};
  EXPECT_EQ(hash_features(few)[0], hash_features(table)[5]);
}

TEST(DistinctOnRanks, KeepsTheMetadataOfOneOfTheMergedRows) {
  const auto with_metadata = [](Table table) {
    table.features.push_back(table.metadata.front());
    return rows_as_text(table);
  };
  const Table table = repetitive_table(1, 500, 3);
  const auto merged = with_metadata(replicate(
      world(), distinct_rows_with_metadata(world(), uneven_shard(shuffled(table, 1), 1))));
  const auto rows = with_metadata(table);
  for (const RowText& row : merged) EXPECT_NE(std::ranges::find(rows, row), rows.end());
  EXPECT_EQ(merged.size(), weigh_rows(table).size());
  EXPECT_EQ(merged,
            with_metadata(distinct_rows_with_metadata(alone, shard_of(alone, table)).table));
}

TEST(Distinct, NumbersGroupsByFirstAppearance) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Table table = some_table(seed);
    RowGroups expected;
    std::map<RowText, Row> numbers;
    for (Row row = 0; row < table.rows(); ++row) {
      const auto [entry, is_new] = numbers.emplace(text_of(table.features, row), numbers.size());
      if (is_new) expected.first_row.push_back(row);
      expected.group_of_row.push_back(entry->second);
    }
    for (const HashBits bits : hashes) {
      EXPECT_EQ(group_by_features(table, bits).group_of_row, expected.group_of_row);
      EXPECT_EQ(group_by_features(table, bits).first_row, expected.first_row);
    }
  }
}

TEST(Distinct, FindsTheTestRowsThatTrainingLacks) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Table table = repetitive_table(seed, 300, 5 + seed);
    const std::vector<Row> rows = all_rows(table).rows;
    const Table training = take_rows(table, std::span(rows).first(200));
    const Table test = take_rows(table, std::span(rows).subspan(200));
    const auto seen = texts_of(training.features);
    std::vector<std::uint8_t> expected(test.rows());
    for (Row row = 0; row < test.rows(); ++row) {
      expected[row] = !seen.contains(text_of(test.features, row));
    }
    for (const HashBits bits : hashes) {
      EXPECT_EQ(novel_rows(training, test, bits), expected);
    }
  }
}

}  // namespace
}  // namespace leanset
