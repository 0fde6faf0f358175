#include "workflows/random_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/option_name.hpp"
#include "report/text.hpp"
#include "results/data/random_test.hpp"
#include "table/normal.hpp"

namespace leanset {
namespace {

using roles::Mark;

Sides sides_by_mark(const Data& data, Side of_unmarked, Side of_picked) {
  Sides sides(data.marks.size());
  std::ranges::transform(data.marks, sides.begin(), [&](Mark mark) {
    return mark == Mark::random ? Side::test : mark == Mark::picked ? of_picked : of_unmarked;
  });
  return sides;
}

std::vector<std::int64_t> count_by_class(const Communicator& comm, const Table& table,
                                         const Sides& sides, Side side) {
  std::vector<std::int64_t> rows(table.classes.size());
  for (std::size_t row = 0; row < sides.size(); ++row)
    rows[table.labels[row]] += sides[row] == side;
  comm.sum_each(rows);
  return rows;
}

/// Those that the training rows need: two classes, and the normal one among them.
bool trains_enough_classes(const Communicator& comm, const Table& table, const Sides& sides) {
  const std::vector<std::int64_t> rows = count_by_class(comm, table, sides, Side::training);
  return std::ssize(rows) - std::ranges::count(rows, 0) >= 2 &&
         (sum_of_normal(table, rows) > 0 || !table.has_normal_class);
}

Sides random_against_rest(const Communicator& comm, const Data& data) {
  Sides sides = sides_by_mark(data, Side::training, Side::training);
  leave_out_copies(comm, data.shard.table, sides);
  return sides;
}

void require_enough(const DataSummary& data, std::int64_t test_rows) {
  if (test_rows >= fewest_test_rows) return;
  throw Error(fmt::format(
      "no fair score can be given: {} picked for being hard or rare, which makes a biased sample. "
      "A test needs at least {} labelled rows whose reason is '{}', and there {}. Label more of "
      "those, or give {} a labelled random sample of the traffic",
      format_count(data.picked_rows, "row was", "rows were"), fewest_test_rows,
      roles::random_reason,
      test_rows == 1   ? "is 1"
      : test_rows == 0 ? "are none"
                       : fmt::format("are {}", test_rows),
      option_name("test")));
}

void record(Job& job, const Table& table, const Sides& sides, std::int64_t copies) {
  const std::vector<std::int64_t> rows = count_by_class(job.comm, table, sides, Side::test);
  RandomTest test{.copies_left_out = copies};
  for (std::size_t label = 0; label < rows.size(); ++label) {
    if (rows[label] == 0) test.untested_classes.push_back(table.classes[label]);
  }
  job.results.add(std::move(test));
}

}  // namespace

bool calls_for_random_test(const Communicator& comm, const Data& data) {
  return data.summary.picked_rows > 0 ||
         (data.summary.random_rows >= fewest_test_rows &&
          trains_enough_classes(comm, data.shard.table, random_against_rest(comm, data)));
}

Sides choose_random_rows(Job& job, const Data& data, SplitBy by) {
  if (by != SplitBy::rows) {
    throw Error(fmt::format(
        "{} would test on picked rows, which are a biased sample; leave it out, to test on the "
        "rows that pick drew at random",
        by == SplitBy::order ? option_name("order-by") : option_name("group-by")));
  }
  require_enough(data.summary, data.summary.random_rows);
  const Table& table = data.shard.table;
  Sides sides = random_against_rest(job.comm, data);
  if (!trains_enough_classes(job.comm, table, sides)) {
    throw Error(fmt::format(
        "no fair score can be given: the rows that pick drew at random are kept for the test, and "
        "the others lack {} to train on. Label more picked rows, or give {} a labelled random "
        "sample of the traffic",
        table.has_normal_class ? "normal rows or attacks" : "a second class", option_name("test")));
  }
  record(job, table, sides, job.comm.sum(std::ranges::count(sides, Side::neither)));
  DataSummary summary = job.results.get<DataSummary>();
  summary.tests_on_random_rows = true;
  job.results.add(std::move(summary));
  return sides;
}

Sides leave_out_picked_rows(Job& job, const Data& test) {
  require_enough(test.summary, test.summary.rows - test.summary.picked_rows);
  Sides sides = sides_by_mark(test, Side::test, Side::neither);
  record(job, test.shard.table, sides, 0);
  return sides;
}

}  // namespace leanset
