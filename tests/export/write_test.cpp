#include "export/write.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "export/cell_text.hpp"
#include "leanset/error.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

using Words = std::vector<std::string>;

std::string scratch_path(const std::string& ending) {
  return testing::TempDir() + "leanset-write-" + std::to_string(getpid()) + ending;
}

std::string take_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  std::remove(path.c_str());
  return text.str();
}

std::string exported(const std::vector<Table>& pieces, const std::string& ending,
                     const WriteOptions& options = {}) {
  const std::string path = scratch_path(ending);
  TableWriter writer(Communicator(), path, options);
  for (const Table& piece : pieces) writer.write(piece);
  writer.finish();
  return take_file(path);
}

Table small_table() {
  return {.features = {numeric_column("Flow Bytes/s", std::vector{0.1, NAN * 1.0, -1e27}),
                       nominal_column("service", Words{"a,b", "-", ""})},
          .classes = {"normal", "=cmd"},
          .labels = std::vector<ClassId>{0, 1, no_class},
          .weights = std::vector<Weight>{1, 5'000'000'000, 2}};
}

TEST(Write, CsvHasFeaturesThenWeightThenClass) {
  EXPECT_EQ(exported({small_table()}, ".csv", {.weights = true}),
            "Flow Bytes/s,service,sample_weight,class\n"
            "0.1,\"a,b\",1,normal\n"
            ",-,5000000000,\"'=cmd\"\n"
            "-1e+27,,2,\n");
}

TEST(Write, ArffDeclaresTheValuesOfLaterPieces) {
  const Table later = {.features = {numeric_column("Flow Bytes/s", std::vector{100000.0}),
                                    nominal_column("service", Words{"?"})},
                       .classes = {"worm"},
                       .labels = std::vector<ClassId>{0}};
  EXPECT_THAT(exported({small_table(), later}, ".ARFF", {.weights = true}),
              testing::AllOf(testing::HasSubstr("@attribute 'Flow Bytes/s' numeric\n"
                                                "@attribute service {-,'a,b','?'}\n"),
                             testing::EndsWith(",worm}\n\n@data\n"
                                               "0.1,'a,b',normal,{1}\n"
                                               "?,-,'=cmd',{5000000000}\n"
                                               "-1e+27,?,?,{2}\n"
                                               "100000,'?',worm,{1}\n")));
}

TEST(Write, KeepsARowOfOneMissingCellAndAFeatureCalledClass) {
  const Table table = {.features = {nominal_column("class", Words{"", "x"})},
                       .labels = std::vector{no_class, no_class}};
  EXPECT_EQ(exported({table}, ".csv", {.labels = false}), "class_feature\n\"\"\nx\n");
}

TEST(Write, GuardsFormulasButNotNumbers) {
  for (const char* text :
       {"=1", "+a", "-1+1", "@x", "\tx", "\rx", "''=1", "'-", "'-1", "--", "+"}) {
    EXPECT_TRUE(looks_like_formula(text)) << text;
  }
  for (const char* text : {"", "-", "-1", "+.5e3", "a=1", "'a", "''"}) {
    EXPECT_FALSE(looks_like_formula(text)) << text;
  }
}

TEST(Write, RefusesAnUnknownEnding) {
  EXPECT_THROW(check_export(scratch_path(".txt.gz"), false), UsageError);
}

TEST(Write, LeavesNoFileUnlessFinished) {
  const std::string path = scratch_path(".csv.gz");
  TableWriter(Communicator(), path, {}).write(small_table());
  EXPECT_NE(access(path.c_str(), F_OK), 0);
}

TEST(WriteOnRanks, KeepsTheOrderOfInterleavedRunsAcrossWindows) {
  constexpr std::uint64_t rows = 30'000;
  constexpr std::size_t width = 200;
  std::vector<double> cells;
  Shard shard;
  // Runs of growing length, dealt to all ranks but the first, which then has no rows.
  const int holders = std::max(1, world().size() - 1);
  for (std::uint64_t first = 0, run = 0; first < rows; first += ++run) {
    if (world().size() - 1 - static_cast<int>(run % holders) != world().rank()) continue;
    shard.runs.push_back({first, std::min(run + 1, rows - first)});
    for (auto row = first; row < shard.runs.back().end(); ++row) cells.push_back(row);
  }
  shard.table.features.assign(width, numeric_column("x", cells));
  shard.table.labels = std::vector<ClassId>(cells.size(), no_class);

  const std::string path = scratch_path(".csv");
  write_table(world(), shard, path, {});
  if (!world().is_root()) return;
  std::string expected;
  for (std::uint64_t row = 0; row < rows; ++row) {
    const std::string cell = std::to_string(row) + ',';
    for (std::size_t column = 0; column < width; ++column) expected += cell;
    expected += '\n';
  }
  const std::string text = take_file(path);
  EXPECT_TRUE(text.substr(text.find('\n') + 1) == expected);
}

}  // namespace
}  // namespace leanset
