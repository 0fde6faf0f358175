#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/amount.hpp"
#include "base/names.hpp"
#include "base/output_file.hpp"
#include "base/random.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Amount, GoesToTheNearestRowWithHalvesUp) {
  EXPECT_EQ(parse_amount("10%", 62984, ""), 6298);
  EXPECT_EQ(parse_amount("1%", 250, ""), 3);
  EXPECT_EQ(parse_amount("0.35%", 1000, ""), 4);
  EXPECT_EQ(parse_amount("2.5x", 101, ""), 253);
  EXPECT_EQ(parse_amount("1e6", 5, ""), 1'000'000);
}

TEST(Amount, RangesIncludeTheirEndAndMergeEqualSizes) {
  EXPECT_THAT(parse_amounts({"0.1%:0.3%:0.1%", "2", "7"}, 1000, ""), ElementsAre(1, 2, 3, 7));
  EXPECT_THAT(parse_amounts({"10%:50%:10%"}, 5, ""), ElementsAre(1, 2, 3));
}

TEST(Amount, RefusesNonsense) {
  for (const char* text :
       {"", "%", "-5", "0", "1.5", "five", "nan", "inf", "1:2", "5:1:1", "1:1e9:1"}) {
    EXPECT_THROW(parse_amounts({text}, 100, "--sizes"), UsageError) << text;
  }
  for (const char* text : {"30", "0", "100%", "x"}) EXPECT_THROW(parse_share(text, ""), UsageError);
}

TEST(Names, MatchLooselyUnlessThatIsAmbiguous) {
  const std::vector<std::string> names{"Web Attack \uFFFD XSS", "a_b", "A B", "Probe"};
  EXPECT_EQ(find_name(names, "web attack - xss"), 0);
  EXPECT_EQ(find_name(names, "A B"), 2);
  EXPECT_EQ(find_name(names, "ab"), std::nullopt);
  EXPECT_THAT(suggest_name(names, "prob"), HasSubstr("did you mean 'Probe'"));
}

TEST(Random, FinaliserGivesThePublishedSplitMixOutput) {
  EXPECT_EQ(scramble(0x9e3779b97f4a7c15), 0xe220a8397b1dcdaf);
}

class Output : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder); }
  void TearDown() override { fs::remove_all(folder); }
  std::string first_word() const {
    std::string word;
    std::ifstream(path) >> word;
    return word;
  }
  std::ptrdiff_t files() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder = fs::temp_directory_path() / ("leanset-output-" + std::to_string(getpid()));
  std::string path = folder / "out";
};

TEST_F(Output, LeavesTheOldFileUntilItCommits) {
  std::ofstream(path) << "old";
  EXPECT_THROW(check_output(path, false), Error);
  OutputFile(path, true).write("abandoned");
  EXPECT_EQ(first_word(), "old");
  {
    OutputFile file(path, true);
    file.write("new");
    file.commit();
  }
  EXPECT_EQ(first_word(), "new");
  EXPECT_EQ(files(), 1);
}

TEST_F(Output, KeepsBothResultsWhenTwoRunsRace) {
  {
    OutputFile slow(path, false);
    slow.write("slow");
    std::ofstream(path) << "fast";
    EXPECT_THROW(slow.commit(), Error);
  }
  EXPECT_EQ(first_word(), "fast");
  EXPECT_EQ(files(), 2);
}

TEST_F(Output, OnlyUnfinishedFilesAreRemovedAtTheEnd) {
  OutputFile kept(path, false);
  std::ofstream(path) << "fast";
  EXPECT_THROW(kept.commit(), Error);
  const OutputFile unfinished(folder / "other", false);
  EXPECT_EQ(files(), 3);
  remove_temporary_files().unlock();
  EXPECT_EQ(files(), 2);
  EXPECT_FALSE(fs::exists(unfinished.temporary_path()));
}

TEST_F(Output, RefusesWhatIsNoFile) {
  EXPECT_THROW(check_output(folder, true), Error);
  EXPECT_THROW(check_output(folder / "absent" / "out", true), Error);
}

}  // namespace
}  // namespace leanset
