// What reading keeps beside the features: times, the marks of batches, and whether a head cut it.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <functional>

#include "io/read.hpp"
#include "support/cells.hpp"
#include "support/scratch.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using CellsOfRow = std::function<std::string(int row)>;

Data read_files(const Input& input, const KeptRows& keep, ReadOptions options = {}) {
  options.block_bytes = 200;
  Monitor monitor;
  Data data = read_data(world(), input, options, monitor, keep);
  world().barrier();
  return data;
}

Data read_text(const std::string& text, const KeptRows& keep, const ReadOptions& options = {}) {
  const Scratch file(text);
  return read_files({{file.path()}}, keep, options);
}

std::string timed_rows(const std::string& names, const CellsOfRow& times) {
  std::string text = names + ",bytes,label\n";
  for (int row = 0; row < 40; ++row) {
    text += fmt::format("{},{},{}\n", times(row), row * row, row % 2 == 0 ? "a" : "b");
  }
  return text;
}

TEST(TimesOnRanks, AreThoseThatOrderingByTheColumnGives) {
  const CellsOfRow forms[] = {
      [](int row) { return fmt::format("2017-07-{:02} 13:{:02}:09.25", 1 + row % 9, row); },
      [](int row) { return fmt::format("2017-07-03T23:{:02}:00+02:00", row); },
      [](int row) { return fmt::format("7/{}/2017 {}:{:02} PM", 9 + row % 9, 1 + row % 12, row); },
      [](int row) { return fmt::format("\"{} Jul, {}\"", 1 + row % 9, 2000 + row); },
      [](int row) { return row == 7 ? "" : fmt::format("15454038{:02}.96", row); }};
  for (const CellsOfRow& form : forms) {
    const std::string text = timed_rows("Timestamp", form);
    const Data found = read_text(text, {.time = true});
    ASSERT_EQ(found.summary.time_column, "Timestamp") << form(0);
    const Table table = replicate(world(), found.shard);
    const Table ordered = replicate(world(), read_text(text, {}, {.order_by = "Timestamp"}).shard);
    ASSERT_EQ(table.rows(), 40);
    // Ordering leaves out a row that has no time.
    Row timed = 0;
    for (Row row = 0; row < table.rows(); ++row) {
      if (form(row).empty()) {
        EXPECT_EQ(table.metadata.front().codes[row], missing_code);
      } else {
        EXPECT_EQ(text_of(table.metadata, row), text_of(ordered.metadata, timed++));
      }
    }
    EXPECT_EQ(ordered.rows(), timed);
    EXPECT_THAT(read_text(text, {}).shard.table.metadata, IsEmpty());
  }
}

TEST(TimesOnRanks, MayBeADateAndATimeOfDayAfterAColumnThatIsNone) {
  const auto cells = [](int row) { return fmt::format("{},25-Apr-19, 14:42:{:02} ", row, row); };
  const Data data = read_text(timed_rows("ts,date,time", cells), {.time = true});
  EXPECT_EQ(data.summary.time_column, "date and time");
  EXPECT_EQ(replicate(world(), data.shard).metadata.at(0).numbers[1], 1556203320);
}

TEST(TimesOnRanks, ThatGiveNoSureOrderAreNotUsed) {
  const CellsOfRow forms[] = {
      [](int row) { return row == 33 ? "soon" : fmt::format("2017-07-03 13:{:02}", row); },
      [](int row) { return row == 33 ? "1545403816" : fmt::format("2017-07-03 13:{:02}", row); },
      [](int row) { return row < 21 ? fmt::format("13:{:02}:00", row) : "14:00:00"; },
      [](int row) { return row % 2 == 0 || row == 1 ? "" : fmt::format("15454038{:02}", row); },
      [](int row) { return fmt::format("{}/{}/2017 13:{:02}", 1 + row % 2, 2 - row % 2, row); },
      [](int row) { return fmt::format("{}/2017 13:{:02}", row < 30 ? "13/1" : "1/13", row); },
      [](int row) { return fmt::format("16/02/2018 {:02}:{:02}:37", 1 + row % 12, row); },
      [](int row) { return fmt::format("2017-07-0{}", 1 + row % 5); },
      [](int row) { return fmt::format("{}.5", row); }};
  for (const CellsOfRow& form : forms) {
    const Data data = read_text(timed_rows("time", form), {.time = true});
    EXPECT_EQ(data.summary.time_column, "") << form(0);
    EXPECT_THAT(data.shard.table.metadata, IsEmpty());
    EXPECT_THAT(data.summary.features, ElementsAre("bytes"));
    EXPECT_EQ(data.summary.rows, 40);
  }
}

TEST(MarksOnRanks, FollowTheirRowsWhetherLabelledOrNot) {
  const Scratch pool("x,z\n1,9\n2,8\n3,6\n");
  const Scratch batch(
      "x,z,source_row,source,guess,reason,label\n4,1,0,p:2,,random,a\n5,2,1,p:3,,unsure,b\n"
      "6,4,2,p:4,,Random,\n,,,,,,\n");
  const Data data = read_files({{pool.path(), batch.path()}}, {.unlabelled = true, .marks = true});
  EXPECT_EQ(data.summary.random_rows, 1);
  EXPECT_EQ(data.summary.picked_rows, 1);
  Shard shard = data.shard;
  std::vector<Weight> marks;
  marks.reserve(data.marks.size());
  for (const roles::Mark mark : data.marks) marks.push_back(1 + static_cast<Weight>(mark));
  shard.table.weights = std::move(marks);
  const Table table = replicate(world(), shard);
  EXPECT_THAT(feature_names(table), ElementsAre("x", "z"));
  EXPECT_THAT(table.weights, ElementsAre(1, 1, 1, 2, 3, 2));
  EXPECT_THAT(table.labels, ElementsAre(no_class, no_class, no_class, 0, 1, no_class));
}

TEST(PoolsOnRanks, MayHaveTheirLabelsIgnoredOrNoRows) {
  const std::string text = "x,copy,label\n1,a,a\n2,b,b\n4,a,a\n";
  const Data data = read_text(text, {.unlabelled = true, .ignores_labels = true});
  EXPECT_EQ(data.summary.label, "label");
  EXPECT_THAT(data.summary.features, ElementsAre("x", "copy"));
  EXPECT_THAT(replicate(world(), data.shard).labels, ElementsAre(no_class, no_class, no_class));
  EXPECT_EQ(read_text("x,y,label\n", {.unlabelled = true}).summary.rows, 0);
}

TEST(HeadOnRanks, CutsOnlyIfARowIsLeft) {
  const std::string rows = "x,label\n1,a\n2,b\n";
  const auto is_cut = [&](const std::string& more, const std::string& second_file) {
    const Scratch first(rows + more);
    const Scratch second(second_file);
    return read_files({{first.path(), second.path()}}, {}, {.head = 2}).summary.was_cut;
  };
  EXPECT_FALSE(is_cut("", "x,label\n"));
  EXPECT_FALSE(is_cut("\n,\r\n# the end\n", ""));
  EXPECT_TRUE(is_cut("\n# more\n3,a", "x,label\n"));
  EXPECT_TRUE(is_cut("\"a damaged row\n", "x,label\n"));
  EXPECT_TRUE(is_cut("", rows));
}

TEST(AddedColumns, TakeNoNameThatIsTheUsers) {
  EXPECT_EQ(roles::name_to_add({"x", "Source"}, "source"), "source");
  EXPECT_EQ(roles::name_to_add({"x", "source", "reason"}, "reason"), "leanset_reason");
  EXPECT_EQ(roles::name_to_add({"x", "source_row", "guess", "reason"}, "reason"), "reason");
  EXPECT_EQ(roles::name_to_add({"alert", "predicted", "attack_score", "leanset_alert"}, "alert"),
            "leanset_alert");
  EXPECT_THAT(roles::label_columns({"id", "dur", "attack_cat", "label"}),
              ElementsAre("attack_cat", "label"));
}

}  // namespace
}  // namespace leanset
