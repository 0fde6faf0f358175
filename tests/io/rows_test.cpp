#include "leanset/rows.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <cmath>
#include <sstream>

#include "base/random.hpp"
#include "leanset/learner.hpp"
#include "leanset/reduce.hpp"
#include "support/cells.hpp"
#include "support/scratch.hpp"

namespace leanset {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<std::string>;
using Positions = std::vector<std::int64_t>;

/// The parameter is the number of ranks, which are threads.
class Rows : public testing::TestWithParam<int> {
 protected:
  DataTable read_in_pieces(const Input& input, TableOptions options = {}) const {
    options.reading.block_bytes = 300;
    return read(input, options, context_);
  }

  std::string written(const DataTable& data, const Positions& rows,
                      const std::vector<InputColumn>& added = {}) const {
    const Scratch file("");
    write_rows(data, rows, {file.path(), added}, context_);
    std::ostringstream text;
    text << std::ifstream(file.path()).rdbuf();
    return text.str();
  }

  Context context_{.threads = GetParam(), .overwrite = true};
};

INSTANTIATE_TEST_SUITE_P(Threads, Rows, testing::Values(1, 2, 5));

auto refused(const std::string& cause) {
  return ThrowsMessage<Error>(HasSubstr(cause));
}

/// The same flows in memory and as CSV.
std::pair<std::vector<InputColumn>, std::string> flows(int rows) {
  const Words services = {"http", "dns", "NA", "never used"};
  Random random(1);
  std::vector<std::int64_t> counter;
  std::vector<std::int64_t> ports;
  std::vector<std::int64_t> labels;
  std::vector<double> rates;
  std::vector<double> weights;
  std::vector<std::int32_t> codes;
  Words hosts;
  std::string text = "n,host,rate,again,port,service,sample_weight,label\n";
  for (int row = 0; row < rows; ++row) {
    const std::array odd_rates = {std::nan(""), HUGE_VAL, -999.0, 3.0};
    counter.push_back(row);
    hosts.push_back(fmt::format("10.0.0.{}", random.below(200)));
    rates.push_back(row % 9 == 0 ? odd_rates[row % 4] : random.uniform());
    ports.push_back(static_cast<std::int64_t>(random.below(3000)));
    codes.push_back(static_cast<std::int32_t>(random.below(4)) - 1);
    weights.push_back(1 + row % 3);
    labels.push_back(static_cast<std::int64_t>(random.below(3)));
    text += fmt::format("{0},{1},{2},{2},{3},{4},{5},{6}\n", row, hosts.back(), rates.back(),
                        ports.back(), codes.back() < 0 ? "" : services[codes.back()],
                        weights.back(), labels.back());
  }
  return {{{"n", Array(counter)},
           {"host", Array(hosts)},
           {"rate", Array(rates)},
           {"again", Array(rates)},
           {"port", Array(ports)},
           {"service", CategoryCodes{codes, services}},
           {"sample_weight", Array(weights)},
           {"label", Array(labels)}},
          text};
}

TEST_P(Rows, ColumnsInMemoryGiveTheTableOfTheirCsvFile) {
  const auto [columns, text] = flows(6000);
  const Scratch file(text);
  const ReadOptions options{
      .nominal = {"port"}, .missing = {"-999"}, .head = 5900, .block_bytes = 40'000};
  const DataTable expected = read({{file.path()}}, {options}, {.threads = 1});
  const DataTable data = read({.columns = columns}, {options}, context_);
  EXPECT_THAT(data.summary.left_out, ElementsAre("n", "host", "again", "sample_weight"));
  EXPECT_EQ(data.summary.left_out_reasons, expected.summary.left_out_reasons);
  EXPECT_EQ(data.summary.infinite_cells, expected.summary.infinite_cells);
  EXPECT_EQ(data.summary.class_counts, expected.summary.class_counts);
  EXPECT_TRUE(rows_as_text(data.table) == rows_as_text(expected.table));
  for (std::size_t index = 0; index < 3; ++index) {
    EXPECT_TRUE(
        std::ranges::equal(data.table.features[index].words, expected.table.features[index].words));
  }
  EXPECT_TRUE(std::ranges::equal(data.table.source_rows, expected.table.source_rows));
  EXPECT_EQ(data.summary.input_checksums,
            read({.columns = columns}, {options}, {.threads = 1}).summary.input_checksums);
  EXPECT_EQ(written(data, {4000, 1}), written(expected, {1, 4000}));
}

TEST_P(Rows, AbsurdNumbersInMemoryAreMissing) {
  std::vector<double> rates{5, 1e44, 7, 2, -1e300, 4, 1, 3, 9, 8};
  std::vector<std::int64_t> bytes{INT64_MAX, 2, 9, 4, 1, 6, 3, 5, 8, UINT32_MAX};
  const Array labels(std::vector<std::int64_t>{0, 1, 1, 0, 0, 1, 0, 1, 1, 0});
  const DataTable data = read_in_pieces(
      {.columns = {{"rate", Array(rates)}, {"bytes", Array(bytes)}, {"label", labels}}});
  EXPECT_THAT(data.summary.absurd_cells, ElementsAre(2, 1));
  EXPECT_THAT(data.table.features[0].numbers.span().subspan(1),
              ElementsAre(1, 2, 3, 4, 5, 7, 8, 9));
  EXPECT_EQ(data.table.features[0].codes[4], missing_code);

  std::ranges::fill(rates, 1e44);
  const DataTable others = read_new_rows(
      data.schema, {.columns = {{"rate", Array(rates)}, {"bytes", Array(bytes)}}}, {}, context_);
  EXPECT_THAT(others.summary.absurd_cells, ElementsAre(10, 1));
}

TEST_P(Rows, FaultsInColumnsAreNamed) {
  const InputColumn label{"label", Array(Words{"a", "b", "a"})};
  const auto read_with = [&](const InputColumn& column) {
    read_in_pieces({.columns = {label, column}});
  };
  EXPECT_THAT([&] { read_with({"x", Array(std::vector{1.0})}); },
              refused("'x' has 1 cell, but the table has 3 rows"));
  EXPECT_THAT([&] { read_with({"x", CategoryCodes{std::vector{0, 1, 2}, Words{"p", "q"}}}); },
              refused("the code 2, but only 2 values"));
  EXPECT_THAT([&] { read_with({"x", Array(Words{"1", "2", "oops"})}); },
              refused("the table in memory, row 2: column 'x' holds 'oops'"));
}

TEST_P(Rows, KnowTheirPositionsAndLines) {
  std::string text = "x,note,label\n";
  Positions labelled;
  std::vector<int> lines;
  for (int position = 0, line = 2; position < 200; ++position, ++line) {
    if (position % 7 == 3) {
      text += Words{"5,a,\n", ",,\n", "x,note,label\n"}[position % 3];
      continue;
    }
    labelled.push_back(position);
    lines.push_back(line);
    text += fmt::format("{},{},{}\n", 2 * position, position % 10 == 0 ? "\"a\nb\"" : "c",
                        position % 2);
    if (position % 25 == 0) text += "\n";
    line += (position % 10 == 0) + (position % 25 == 0);
  }
  const Scratch first(text);
  const Scratch second("label,x,note\n1,400,c\n");
  labelled.push_back(200);
  const DataTable data = read_in_pieces({{first.path(), second.path()}});
  ASSERT_THAT(data.table.source_rows.span(), ElementsAreArray(labelled));
  const Column& x = data.table.features[0];
  for (std::size_t row = 0; row < lines.size(); ++row) {
    EXPECT_EQ(x.numbers[x.codes[row]], 2 * labelled[row]);
    EXPECT_EQ(source_of(data, labelled[row]), fmt::format("{}:{}", first.path(), lines[row]));
  }
  EXPECT_EQ(source_of(data, 200), second.path() + ":2");
  EXPECT_EQ(written(data, {200, 20, 198}), "x,note,label\n40,\"a\nb\",0\n396,c,0\n400,c,1\n");
}

TEST_P(Rows, TheLabelledOnesAloneDecideTheRoles) {
  // Only among the labelled rows is `twin` a copy of `x`.
  const Scratch file(
      "x,twin,kind,when,label\n1,1,udp,3,Benign\n2,7,arp,1,\n,,,,\n3,3,tcp,2,Benign\n");
  const DataTable data = read_in_pieces({{file.path()}}, {{.group_by = "when"}, true});
  EXPECT_THAT(data.summary.left_out, ElementsAre("twin", "when"));
  EXPECT_THAT(data.table.labels.span(), ElementsAre(0, no_class, no_class, 0));
  EXPECT_THAT(data.table.source_rows.span(), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(data.schema.features[1].categories.span(), ElementsAre("tcp", "udp", "arp"));
  EXPECT_THAT(text_of(data.table.metadata, 1), ElementsAre("1"));
  EXPECT_THAT(data.summary.class_counts, ElementsAre(2));
  EXPECT_EQ(data.summary.unlabelled_rows, 2);
  EXPECT_TRUE(data.table.has_normal_class);

  const DataTable ordered = read_in_pieces({{file.path()}}, {{.order_by = "when"}, true});
  EXPECT_THAT(ordered.table.source_rows.span(), ElementsAre(0, 1, 3));
  EXPECT_EQ(ordered.summary.untimed_rows, 1);
}

TEST_P(Rows, NeedNoLabelAtAll) {
  const Scratch blank("x,twin,flag,label\n1,1,0,\n2,2,1,\n");
  const Scratch absent("x,twin,flag\n1,1,0\n2,2,1\n");
  for (const Scratch* file : {&blank, &absent}) {
    const DataTable data = read_in_pieces({{file->path()}}, {.keep_unlabelled = true});
    EXPECT_THAT(data.summary.features, ElementsAre("x", "flag"));
    EXPECT_THAT(data.table.labels.span(), ElementsAre(no_class, no_class));
    EXPECT_THAT(data.table.classes, testing::IsEmpty());
  }
  EXPECT_THAT([&] { read_in_pieces({{blank.path()}}); }, refused("no row has a label"));
  const Scratch labelled("x,twin,flag,label\n3,3,0,a\n");
  const DataTable data =
      read_in_pieces({{absent.path(), labelled.path()}}, {.keep_unlabelled = true});
  EXPECT_THAT(data.table.labels.span(), ElementsAre(no_class, no_class, 0));
}

TEST_P(Rows, AreWrittenWholeFromEveryKindOfInput) {
  const Scratch csv(
      ",Src IP, size,cmd,label\r\n0,10.0.0.1, "
      "1.50,=1+1,a\r\n1,10.0.0.2,-inf,\"x,\"\"y\"\"\",b\r\n");
  const Scratch gzip("", ".gz");
  gzFile compressed = gzopen(gzip.path().c_str(), "wb");
  gzputs(compressed, "Label;SIZE;cmd;ts\nb;2;ls;17\n");
  gzclose(compressed);
  const Scratch arff(
      "@relation r\n@attribute size real\n@attribute cmd string\n"
      "@attribute label {a,b}\n@data\n?, 'it\\'s', a, {4}\n");
  const std::vector<InputColumn> columns = {{"id", Array(Positions{9'007'199'254'740'993})},
                                            {"size", Array(std::vector{0.25})},
                                            {"cmd", Array(Words{"@x"})},
                                            {"label", Array(Words{"b"})}};
  const DataTable data = read_in_pieces({{csv.path(), gzip.path(), arff.path()}, columns});
  EXPECT_EQ(written(data, {4, 3, 2, 1, 0}, {{"guess", Array(Words{"e", "d", "c", "b", "+a"})}}),
            ",Src IP, size,cmd,label,ts,sample_weight,id,guess\n"
            "0,10.0.0.1, 1.50,\"'=1+1\",a,,1,,\"'+a\"\n"
            "1,10.0.0.2,-inf,\"x,\"\"y\"\"\",b,,1,,b\n"
            ",,2,ls,b,17,1,,c\n"
            ",,,\"it's\",a,,4,,d\n"
            ",,0.25,\"'@x\",b,,1,9007199254740993,e\n");
  EXPECT_THAT(written(data, {2}, {{"label", Array(Words{""})}}),
              testing::EndsWith("\n,,2,ls,,17,1,\n"));
}

TEST_P(Rows, OfStandardInputAreKept) {
  const Scratch file("x,label\n1,a\n2,\n3,b\n");
  const int original = dup(STDIN_FILENO);
  const int replacement = open(file.path().c_str(), O_RDONLY);
  dup2(replacement, STDIN_FILENO);
  const DataTable data = read_in_pieces({{"-"}}, {.keep_unlabelled = true});
  dup2(original, STDIN_FILENO);
  close(original);
  close(replacement);
  EXPECT_EQ(written(data, {1, 2}), "x,label\n2,\n3,b\n");
  EXPECT_EQ(source_of(data, 1), "standard input:3");
}

TEST_P(Rows, AreNotWrittenFromAChangedFile) {
  const Scratch file("x,label\n1,a\n2,b\n");
  const DataTable data = read_in_pieces({{file.path()}});
  EXPECT_THAT([&] { written(data, {2}); }, refused("no row was read at position 2"));
  EXPECT_THAT([&] { written(data, {1, 1}); }, refused("chosen twice"));
  EXPECT_THROW(write_rows(data, Positions{0}, {file.path()}, context_), UsageError);
  for (const char* text : {"x,label\n1,a\n3,b\n", "x,label\n1,a\n2,b\n3,a\n"}) {
    std::ofstream(file.path()) << text;
    EXPECT_THAT([&] { written(data, {0}); }, refused("has changed since it was read"));
  }
}

std::string separable_flows() {
  std::string text = "bytes,service,label\n";
  for (int row = 0; row < 200; ++row) {
    text += row % 2 == 0 ? fmt::format("{},http,normal\n", 10 + row % 50)
                         : fmt::format("{},smtp,flood\n", 1000 + row);
  }
  return text;
}

TEST_P(Rows, NewOnesAreScoredAndChosen) {
  const Scratch file(separable_flows());
  const DataTable training = read_in_pieces({{file.path()}});
  const auto model = make_forest()->fit(training.table);
  const Scratch today("uid,service,bytes\nA,http,20\nB,smtp,1100\nC,http,31\n");
  const DataTable rows = read_new_rows(training.schema, {{today.path()}}, {}, context_);
  const std::vector<ClassId> predicted = model->predict(rows.table);
  Positions alerts;
  for (std::size_t row = 0; row < predicted.size(); ++row) {
    if (predicted[row] != 0) alerts.push_back(rows.table.source_rows[row]);
  }
  EXPECT_EQ(written(rows, alerts), "uid,service,bytes\nB,smtp,1100\n");
}

TEST_P(Rows, AStoredReductionHasASchema) {
  const Scratch file(separable_flows());
  const Scratch archive("", ".h5");
  reduce({{file.path()}}, {}, {.threads = 1, .archive = archive.path(), .overwrite = true});
  const Schema schema = schema_of(load(archive.path()));
  EXPECT_THAT(schema.classes, ElementsAre("normal", "flood"));
  EXPECT_TRUE(schema.has_normal_class);
  const std::vector<InputColumn> columns = {{"service", Array(Words{"smtp"})},
                                            {"bytes", Array(Positions{7})},
                                            {"class", Array(Words{"FLOOD"})}};
  const Table table = read_new_rows(schema, {.columns = columns}, {}, context_).table;
  ASSERT_EQ(table.features.size(), schema.features.size());
  EXPECT_THAT(text_of(table.features, 0), testing::IsSubsetOf({"7", "smtp"}));
  EXPECT_THAT(table.labels.span(), ElementsAre(1));
}

}  // namespace
}  // namespace leanset
