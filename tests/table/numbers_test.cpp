// Columns whose numbers hardly repeat, so that their dictionaries are as long as they are.

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <set>

#include "base/random.hpp"
#include "support/cells.hpp"
#include "support/world.hpp"
#include "table/counts.hpp"
#include "table/distinct.hpp"
#include "table/one_rank.hpp"

namespace leanset {
namespace {

TEST(NumericColumn, CodesAnySpreadOfNumbersAsASetDoes) {
  using Limits = std::numeric_limits<double>;
  const std::vector<double> odd = {0.0,      -0.0,      NAN,           -NAN,
                                   HUGE_VAL, -HUGE_VAL, Limits::max(), -Limits::max(),
                                   1e300,    5e-324,    -5e-324,       1e-323};
  Random random(1);
  const std::vector<std::function<double()>> spreads = {
      [&] { return random.uniform() - 0.5; },
      [&] { return std::bit_cast<double>(random.bits()); },
      [&] { return odd[random.below(odd.size())]; },
      [&] { return std::floor(std::exp(20 * random.uniform() * random.uniform())); },
      [&] { return random.below(3) == 0 ? 7 : 1e9 + random.below(100'000) * 0x1p-23; },
      [&] { return random.uniform() * 1e-200; },
      [&] { return std::ldexp(1, -static_cast<int>(random.below(1070))); }};
  for (const auto& draw : spreads) {
    for (const std::size_t rows : {0, 1, 2, 700, 70'000}) {
      std::vector<double> cells(rows);
      std::ranges::generate(cells, draw);
      std::set<double> finite;
      for (const double cell : cells) {
        if (std::isfinite(cell)) finite.insert(cell);
      }
      const Column column = numeric_column("x", cells);
      ASSERT_TRUE(std::ranges::equal(column.numbers.span().subspan(1), finite));
      for (std::size_t row = 0; row < rows; ++row) {
        const double expected = std::isfinite(cells[row]) ? cells[row] + 0.0 : NAN;
        ASSERT_EQ(std::bit_cast<std::uint64_t>(column.numbers[column.codes[row]]),
                  std::bit_cast<std::uint64_t>(expected));
      }
    }
  }
}

/// Most rows are new. Some copy an earlier row, in any class, and some copy all but its last cell.
Table hardly_repeating_table(std::uint64_t seed, std::size_t rows) {
  Random random(seed);
  std::vector<std::vector<double>> cells(6, std::vector<double>(rows));
  std::vector<std::string> words(rows);
  std::vector<ClassId> labels(rows);
  std::vector<Weight> weights(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t model = random.below(8) == 0 ? random.below(row + 1) : row;
    for (std::vector<double>& column : cells) {
      column[row] = random.below(20) == 0 ? NAN : static_cast<double>(random.below(4 * rows));
      column[row] = column[model];
    }
    words[row] = random.below(2) == 0 ? "tcp" : "udp";
    labels[row] = random.below(3);
    weights[row] = random.below(10) == 0 ? 3 : 1;
  }
  Table table{.classes = {"a", "b", "c"}, .labels = labels, .weights = weights};
  for (const std::vector<double>& column : cells)
    table.features.push_back(numeric_column("x", column));
  table.features.push_back(nominal_column("word", words));
  return table;
}

TEST(NumbersOnRanks, WholeDistinctRowsAreInTheCanonicalOrder) {
  for (const std::size_t rows : {3, 200, 2000}) {
    const Table table = hardly_repeating_table(rows, rows);
    const Table whole = whole_distinct_rows(world(), uneven_shard(table, rows));
    const Table expected = distinct_rows(alone, shard_of(alone, table)).table;
    EXPECT_EQ(weigh_rows(whole), weigh_rows(table));
    EXPECT_EQ(rows_as_text(whole), rows_as_text(expected));
    EXPECT_TRUE(std::ranges::equal(whole.weights, expected.weights));
  }
}

TEST(NumbersOnRanks, OwnersGetEachValueAndClassOnce) {
  const Table table = hardly_repeating_table(1, 2000);
  const auto check = [&](std::size_t feature, const Column& column, const Counts& counts) {
    const Column& whole = table.features[feature];
    const auto value = [](const Column& of, Code code) {
      return code == missing_code ? -1 : of.is_numeric() ? of.numbers[code] : code;
    };
    std::map<std::pair<double, ClassId>, Weight> expected;
    for (Row row = 0; row < table.rows(); ++row) {
      expected[{value(whole, whole.codes[row]), table.labels[row]}] += table.weight(row);
    }
    std::vector<std::pair<std::pair<double, ClassId>, Weight>> found;
    for (const auto [code, label, weight] : counts) {
      found.push_back({{value(column, code), label}, weight});
    }
    EXPECT_EQ(found, decltype(found)(expected.begin(), expected.end()));
    EXPECT_EQ(column.dictionary_size(), whole.dictionary_size());
  };
  for_each_owned_feature(world(), uneven_shard(table, 1).table, check);
}

TEST(Numbers, DuplicatesAreEqualInEveryFeature) {
  const Table both = hardly_repeating_table(3, 2000);
  const std::vector<Row> rows = all_rows(both).rows;
  const Table training = take_rows(both, std::span(rows).first(1500));
  const Table test = take_rows(both, std::span(rows).subspan(1500));
  std::map<RowText, Row> first;
  for (Row row = 0; row < training.rows(); ++row)
    first.emplace(text_of(training.features, row), row);
  for (const Table* asked : {&training, &test}) {
    std::vector<Row> expected;
    for (Row row = 0; row < asked->rows(); ++row) {
      const auto duplicate = first.find(text_of(asked->features, row));
      expected.push_back(duplicate == first.end() ? training.rows() : duplicate->second);
    }
    for (const HashBits bits : {HashBits{}, HashBits{0xfff}, HashBits{0}}) {
      EXPECT_EQ(first_duplicates(training, *asked, bits), expected);
    }
  }
}

TEST(Numbers, AFewTestRowsAreNovelUnlessATrainingRowEqualsThem) {
  const Table both = hardly_repeating_table(3, 2000);
  const std::vector<Row> rows = all_rows(both).rows;
  const Table training = take_rows(both, std::span(rows).first(1800));
  Table test = take_rows(both, std::span(rows).subspan(1800));
  for (Column& column : std::span(test.features).first(6)) {
    std::vector<double> cells(test.rows());
    for (Row row = 0; row < test.rows(); ++row) cells[row] = column.numbers[column.codes[row]];
    column = numeric_column(column.name, cells);
  }
  std::set<RowText> known;
  for (Row row = 0; row < training.rows(); ++row) known.insert(text_of(training.features, row));
  std::vector<std::uint8_t> expected(test.rows());
  for (Row row = 0; row < test.rows(); ++row) {
    expected[row] = known.contains(text_of(test.features, row)) ? 0 : 1;
  }
  EXPECT_GT(std::ranges::count(expected, 0), 0);
  EXPECT_EQ(novel_rows(training, test), expected);
}

}  // namespace
}  // namespace leanset
