#include "io/read.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include <bit>
#include <cmath>
#include <cstdlib>

#include "base/random.hpp"
#include "base/time_text.hpp"
#include "export/write.hpp"
#include "io/stream.hpp"
#include "leanset/error.hpp"
#include "support/cells.hpp"
#include "support/scratch.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<std::string>;
using RowTexts = std::vector<RowText>;

Data read_file(const Scratch& file, const ReadOptions& options = {}) {
  Monitor monitor;
  Data data = read_data(world(), {{file.path()}}, options, monitor);
  world().barrier();
  return data;
}

Data read_text(const std::string& text, const ReadOptions& options = {}) {
  return read_file(Scratch(text), options);
}

Table whole(const Data& data) {
  return replicate(world(), data.shard);
}

TEST(ReadOnRanks, AnyBlockSizeGivesTheSameTable) {
  // The lines inside the quotes look like rows, and the stray quotes upset any count of quotes.
  const Words cells = {"\"x\n1,y,a\n2,z,b\"", "3.5\" disk", "\"say \"\"hi\"\"\"", "plain",
                       "\"\r\n\"\"\n\"",      " padded "};
  const Words values = {"x\n1,y,a\n2,z,b", "3.5\" disk", "say \"hi\"",
                        "plain",           "\r\n\"\n",   "padded"};
  const Words line_ends = {"\n", "\r\n", "\r", ",\n", "\n\n", "\n,,\n", "\nsize,kind,label\n"};
  Random random(1);
  std::string text = "\xef\xbb\xbfsize,kind,label\n";
  RowTexts expected;
  for (int row = 0; row < 120; ++row) {
    const std::size_t kind = random.below(cells.size());
    expected.push_back({std::to_string(random.below(50)), values[kind], row % 3 == 0 ? "a" : "b"});
    text += fmt::format("{},{},{}{}", expected.back()[0], cells[kind], expected.back()[2],
                        row == 119 ? "" : line_ends[random.below(line_ends.size())]);
  }
  const Scratch file(text);
  const Words checksums = read_file(file).summary.input_checksums;
  for (const std::size_t bytes : {1, 7, 16, 50, 333, 1 << 20}) {
    const Data ranges = read_file(file, {.block_bytes = bytes});
    const Data scattered = read_file(file, {.encoding = "utf-8", .block_bytes = bytes});
    const Data head = read_file(file, {.head = 77, .block_bytes = bytes});
    EXPECT_EQ(rows_as_text(whole(ranges)), expected) << bytes;
    EXPECT_EQ(rows_as_text(whole(scattered)), expected) << bytes;
    EXPECT_EQ(rows_as_text(whole(head)), RowTexts(expected.begin(), expected.begin() + 77))
        << bytes;
    EXPECT_EQ(ranges.summary.input_checksums, checksums);
    EXPECT_EQ(scattered.summary.input_checksums, checksums);
    EXPECT_NE(head.summary.input_checksums, checksums);
  }
}

TEST(ReadOnRanks, ManyDistinctValuesKeepTheirRows) {
  Random random(2);
  std::string text = "distinct,wide,close,word,label\n";
  RowTexts expected;
  for (int row = 0; row < 80'000; ++row) {
    const double distinct = row % 9 == 0 ? NAN : random.uniform() - 0.5;
    const double close = 1 + static_cast<double>(random.below(3000)) * 0x1p-52;
    expected.push_back({fmt::to_string(distinct), std::to_string(random.below(70'000)),
                        fmt::to_string(close), fmt::format("service-{}", random.below(20'000)),
                        row % 2 == 0 ? "a" : "b"});
    text += fmt::format("{}\n", fmt::join(expected.back(), ","));
  }
  const Table table = whole(read_text(text, {.block_bytes = 100'000}));
  EXPECT_TRUE(rows_as_text(table) == expected);
  const auto close = table.features[2].numbers.span().subspan(1);
  EXPECT_EQ(std::ranges::adjacent_find(close, std::greater_equal()), close.end());
}

TEST(Read, DecimalsAreRoundedAsStrtodDoesOnEveryVectorWidth) {
  Random random(3);
  std::string text = "x,label\n";
  std::vector<double> expected;
  for (int row = 0; row < 20'000; ++row) {
    std::string cell(1 + random.below(18), '9');
    for (char& digit : cell) digit -= row % 5 == 0 ? random.below(2) : random.below(10);
    if (random.below(4) > 0) cell.insert(random.below(cell.size() + 1), ".");
    cell.insert(0, Words{"", "", "-", "+"}[random.below(4)]);
    if (row % 50 == 0) cell += "e-7";
    expected.push_back(std::strtod(cell.c_str(), nullptr));
    text += fmt::format("{},{}\n", cell, row % 2);
  }
  const Scratch file(text);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const Column column = whole(read_file(file)).features.front();
    for (std::size_t row = 0; row < expected.size(); ++row) {
      ASSERT_EQ(column.numbers[column.codes[row]], expected[row]) << row;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

std::string distinct_numbers(int rows, char separator = ',') {
  std::string text = fmt::format("x{}label\n", separator);
  for (int row = 0; row < rows; ++row) {
    text += fmt::format("{}{}{}\n", 100'000'000 + 7 * row, separator, row % 2);
  }
  return text;
}

TEST(Read, WhatOnlyLooksLikeADecimalIsAWord) {
  for (const std::string word :
       {"12.34.56", "1234-567", "--12345", "1234:", "/1234", "123456789x"}) {
    EXPECT_THAT([&] { read_text(distinct_numbers(9000) + word + ",1\n"); },
                ThrowsMessage<Error>(HasSubstr("line 9002: column 'x' holds '" + word)));
  }
  const Table table =
      whole(read_text(distinct_numbers(9000) + "-9999,1\n", {.missing = {"-9999"}}));
  EXPECT_EQ(table.features[0].codes[9000], missing_code);
}

TEST(Read, AColumnIsNominalOnlyIfMostCellsAreWords) {
  const std::string even = "x,label\n1,a\n2,b\nweb,a\nmail,b\n";
  EXPECT_THAT([&] { read_text(even); }, ThrowsMessage<Error>(HasSubstr("mostly numbers")));
  EXPECT_FALSE(read_text(even + "web,b\n").shard.table.features[0].is_numeric());
}

TEST(ReadOnRanks, WordsWithLongCommonStartsAreInByteOrder) {
  const Words words = {
      "",  "1234567x", "1234567xa", "a-start-of-16-by", "a-start-of-16-bytes", "a-start-of-16-byé",
      "z", "é"};
  std::string text = "word,label\n";
  RowTexts expected;
  for (std::size_t row = 0; row < 8000; ++row) {
    expected.push_back({words[row * 5 % words.size()], row % 3 == 0 ? "a" : "b"});
    text += fmt::format("{}\n", fmt::join(expected.back(), ","));
  }
  const Table table = whole(read_text(text));
  EXPECT_THAT(table.features[0].words.span(), testing::ElementsAreArray(words));
  EXPECT_TRUE(rows_as_text(table) == expected);
}

TEST(ReadOnRanks, ADecimalPointAmongDistinctNumbersIsEvidence) {
  const Table table = whole(read_text(distinct_numbers(9000, ';') + "12345.6789;0\n1.234;1\n"));
  EXPECT_EQ(table.features[0].numbers[1], 1.234);
}

TEST(ReadOnRanks, ANominalColumnMayHave256Numbers) {
  const auto read_numbers = [](int different) {
    std::string text = "x,label\n";
    for (int row = 0; row < 3000; ++row) {
      text += fmt::format("{},{}\n", row < 1000 ? std::to_string(10'000 + row % different) : "web",
                          row % 2);
    }
    return read_text(text, {.block_bytes = 200}).shard.table;
  };
  EXPECT_EQ(read_numbers(256).features[0].words.size(), 258);
  if (world().size() > 1) return;
  EXPECT_THAT([&] { read_numbers(257); }, ThrowsMessage<Error>(HasSubstr("more than 256")));
}

TEST(ReadOnRanks, KindsAndCopiesAreJudgedOnAllRanksRows) {
  // Early on, `port` has only numbers, and `near` is a copy of `size`.
  std::string text = "size,near,copy,port,label\n";
  for (int row = 0; row < 100; ++row) {
    text += fmt::format("{0},{1},{0}.0,{2},{3}\n", row % 7, row == 99 ? 50 : row % 7,
                        row < 40 ? "007" : "http", row % 2);
  }
  const Data data = read_text(text);
  EXPECT_THAT(data.summary.features, ElementsAre("size", "near", "port"));
  EXPECT_THAT(data.summary.left_out_reasons, ElementsAre("a copy of size"));
  EXPECT_THAT(data.shard.table.features[2].words.span(), ElementsAre("", "007", "http"));
}

std::string random_word(Random& random) {
  static const Words parts = {"a", "B", "é", ",", ";", "\t", "\n", "\r", "\"", "'", " ", "\\",
                              "%", "{", "}", "#", "=", "+",  "-",  "@",  "?",  "1", "."};
  std::string word;
  for (std::size_t left = 1 + random.below(4); left > 0; --left)
    word += parts[random.below(parts.size())];
  return word == "?" ? "" : word;
}

Table random_table(std::uint64_t seed) {
  Random random(seed);
  const std::size_t rows = 2 + random.below(40);
  Words words(rows);
  std::vector<double> numbers(rows);
  std::vector<ClassId> labels(rows);
  std::vector<Weight> weights(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    words[row] = random_word(random);
    numbers[row] = random.below(5) == 0 ? NAN : std::bit_cast<double>(random.bits());
    // An absurd number would come back as a missing cell.
    if (std::abs(numbers[row]) >= 9e18) numbers[row] = std::fmod(numbers[row], 9e18);
    labels[row] = row < 2 ? row : random.below(2);
    weights[row] = 2 + static_cast<Weight>(random.below(1'000'000));
  }
  return {.features = {nominal_column("w" + random_word(random) + "w", words),
                       numeric_column("=Flow Bytes/s", numbers)},
          .classes = {"normal", "@" + random_word(random) + "x"},
          .labels = std::move(labels),
          .weights = std::move(weights)};
}

TEST(ReadOnRanks, WritingThenReadingGivesTheTableBack) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const Table table = random_table(seed);
    const Scratch file("", *rc::gen::element<std::string>(".csv", ".arff", ".csv.gz"));
    write_table(world(), shard_of(world(), table), file.path(),
                {.overwrite = true, .weights = true});
    world().barrier();
    const Table back = whole(read_file(file, {.nominal = {"1"}, .block_bytes = 64 + seed % 900}));
    RC_ASSERT(feature_names(back) == feature_names(table));
    RC_ASSERT(rows_as_text(back) == rows_as_text(table));
    RC_ASSERT(std::ranges::equal(back.weights, table.weights));
  }));
}

TEST(ReadOnRanks, ArffInFull) {
  const Table table = whole(read_text(R"(% a comment, with an apostrophe: it's
@RELATION 'a b'
@Attribute "it's \"x\"" REAL % after
@attribute kind{'p q', NA,
   '?', unused}
@attribute note string
@attribute day date "yyyy-MM-dd HH:mm"
@attribute class {no, yes, never}
@DATA
1.5, NA, 'tab\there, 100%', "2017-07-03 10:00", yes % after
% between
?,'?',?,?,no,{3}
{0 2, 2 '{a}', 4 yes}, {4}
{}
7	'p q'	word	?	yes
)"));
  EXPECT_THAT(feature_names(table), ElementsAre("it's \"x\"", "kind", "note"));
  EXPECT_EQ(rows_as_text(table), (RowTexts{{"1.5", "NA", "tab\there, 100%", "yes"},
                                           {"nan", "?", "", "no"},
                                           {"2", "p q", "{a}", "yes"},
                                           {"0", "p q", "", "no"},
                                           {"7", "p q", "word", "yes"}}));
  EXPECT_THAT(table.weights.span(), ElementsAre(1, 3, 4, 1, 1));
  EXPECT_THAT(table.features[1].words.span(), ElementsAre("", "?", "NA", "p q", "unused"));
  EXPECT_TRUE(table.features[1].declared);
  EXPECT_THAT(table.classes, ElementsAre("no", "yes"));
}

TEST(ReadOnRanks, TestRowsConformToTheTrainingTable) {
  const Data training = read_text("x,kind,label\n1,udp,Benign\n2,tcp,scan\n3,icmp,\n");
  const Scratch file("Label,extra,KIND,x\nWorm,0,arp,5\nBENIGN,0,udp,\nSCAN,0,7,inf\nBot,0,,1\n");
  Monitor monitor;
  const Table test = whole(read_conforming(world(), {{file.path()}}, training.schema, {}, monitor));
  EXPECT_EQ(training.summary.unlabelled_rows, 1);
  EXPECT_THAT(test.classes, ElementsAre("Benign", "scan", "Bot", "Worm"));
  EXPECT_THAT(test.features[1].words.span(), ElementsAre("", "tcp", "udp", "7", "arp"));
  EXPECT_EQ(
      rows_as_text(test),
      (RowTexts{
          {"5", "arp", "Worm"}, {"nan", "udp", "Benign"}, {"nan", "7", "scan"}, {"1", "", "Bot"}}));
}

std::vector<Code> order_of(const Words& times) {
  std::string text = "x,when,label\n";
  for (std::size_t row = 0; row < times.size(); ++row) {
    text += fmt::format("5,{},{}\n", times[row], row % 2);
  }
  const Table table = whole(read_text(text, {.order_by = "when"}));
  EXPECT_THAT(feature_names(table), ElementsAre("x"));
  return table.metadata.at(0).codes.visit(
      [](auto codes) { return std::vector<Code>(codes.begin(), codes.end()); });
}

TEST(ReadOnRanks, OneDateTellsWhetherTheDayComesFirst) {
  EXPECT_THAT(order_of({"01/03/2018", "02/02/2018", "14/02/2018"}), ElementsAre(3, 1, 2));
  EXPECT_THAT(order_of({"01/03/2018", "02/02/2018", "02/14/2018"}), ElementsAre(1, 2, 3));
  EXPECT_THAT(order_of({"5/7/2017 9:00", "3/7/2017 10:00", ""}), ElementsAre(2, 1));
  EXPECT_THAT(order_of({"10", "9.5"}), ElementsAre(2, 1));
}

TEST(Read, AnAmbiguousOrderIsRefused) {
  const auto refused = [](const char* cause) { return ThrowsMessage<Error>(HasSubstr(cause)); };
  EXPECT_THAT([] { order_of({"01/03/2018", "02/02/2018"}); }, refused("no date tells"));
  EXPECT_THAT([] { order_of({"13/03/2018", "03/13/2018"}); }, refused("and some the month"));
  EXPECT_THAT([] { order_of({"2018-03-01", "soon"}); }, refused("'soon' is neither"));
}

TEST(Read, DatesAreSecondsSince1970) {
  // As `date -u -d '2017-07-03 13:05:09' +%s` gives it.
  for (const char* text : {"2017-07-03 13:05:09", "2017-07-03T15:05:09+02:00", "2017/7/3T13:05:09Z",
                           "03/07/2017 1:05:09 PM", "3 July 2017 13:05:09",
                           "3.7.2017 08:05:09-0500", "Jul 3, 2017 13:05:09.000 UTC"}) {
    EXPECT_EQ(parse_moment(text).value_or(Moment{}).day_first, 1499087109) << text;
  }
  for (const char* text : {"", "1.2.3", "2017-02-30", "10.0.0.1", "12:5", "12:05:99", "25:00",
                           "mar", "1-2-3", "http"}) {
    EXPECT_FALSE(parse_moment(text)) << text;
  }
  EXPECT_FALSE(parse_moment("5:05:" + std::string(400, '8')));
}

TEST(RowStream, RoundsNumbersUpIfAsked) {
  const Schema schema = read_text("x,label\n1,a\n2,b\n").schema;
  const Scratch file("x,label\n-9,a\n1,a\n1.5,a\n2,a\n4.5,a\n5.5,a\ninf,a\n");
  RowStream stream({{file.path()}}, schema, {}, {std::vector<double>{1, 2, 5}});
  const Column column = stream.next().value_or(Table{}).features.at(0);
  std::vector<Code> codes(column.codes.size());
  for (std::size_t row = 0; row < codes.size(); ++row) codes[row] = column.codes[row];
  EXPECT_THAT(codes, ElementsAre(1, 1, 2, 2, 3, 4, missing_code));
  EXPECT_THAT(column.numbers.span().subspan(1), ElementsAre(1, 2, 5, testing::Gt(1e308)));
}

TEST(RowStream, GivesEveryRowInOrderInBoundedPieces) {
  const Schema schema =
      read_text("x,kind,label\n1,udp,normal\n2,tcp,scan\n", {.classes = "binary"}).schema;
  std::string text = "kind,label,x\n";
  for (int row = 0; row < 300; ++row)
    text += fmt::format("7,{},{}\n", Words{"Normal", "", "new"}[row % 3], row);
  const Scratch labelled(text);
  const Scratch bare("300,7\n301,7\n");
  RowStream stream({{labelled.path(), bare.path()}}, schema, {.block_bytes = 100});
  EXPECT_TRUE(stream.has_labels());
  int seen = 0;
  while (const std::optional<Table> table = stream.next()) {
    EXPECT_LT(table->rows(), 30);
    for (std::size_t row = 0; row < table->rows(); ++row, ++seen) {
      const std::vector<ClassId> cycle = {0, no_class, 1};
      EXPECT_THAT(text_of(table->features, row), ElementsAre(std::to_string(seen), "7"));
      EXPECT_EQ(table->labels[row], seen < 300 ? cycle[seen % 3] : no_class);
    }
  }
  EXPECT_EQ(seen, 302);
}

}  // namespace
}  // namespace leanset
