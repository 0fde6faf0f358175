#include "workflows/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "base/amount.hpp"
#include "base/file_clash.hpp"
#include "base/option_name.hpp"
#include "classify/evaluation.hpp"
#include "curve/curve.hpp"
#include "export/source_rows.hpp"
#include "export/write.hpp"
#include "io/origin.hpp"
#include "roles/classes.hpp"
#include "roles/unseen_labels.hpp"
#include "table/split.hpp"
#include "workflows/random_rows.hpp"
#include "workflows/standard_input.hpp"

namespace leanset {
namespace {

DataSummary spelt(DataSummary summary, const Context& context) {
  for (std::string& reason : summary.left_out_reasons) {
    reason = spell_options(reason, context.spelling);
  }
  return summary;
}

std::optional<HoldoutOptions> holdout_options(const ReadOptions& reading, const TestRows& test,
                                              Testing testing, std::uint64_t seed) {
  const SplitBy by = split_by(reading);
  if (test.holdout.empty()) {
    if (by == SplitBy::rows || testing == Testing::if_asked_for_a_search) return std::nullopt;
    if (test.input.empty()) {
      return HoldoutOptions{parse_share(default_holdout, option_name("holdout")), by, seed};
    }
    throw UsageError(
        fmt::format("{} says how to split the rows, so it cannot go with {}",
                    by == SplitBy::order ? option_name("order-by") : option_name("group-by"),
                    option_name("test")));
  }
  if (!test.input.empty()) {
    throw UsageError(
        fmt::format("give {} or {}, not both", option_name("test"), option_name("holdout")));
  }
  return HoldoutOptions{parse_share(test.holdout, option_name("holdout")), by, seed};
}

/// Rows that must stay together can keep a split far from the share that was asked for.
void note_share(Job& job, const Split& split, double wanted) {
  const auto weigh = [&](const Shard& side) {
    const std::vector<Weight> weights = class_weights(side.table);
    return job.comm.sum(std::reduce(weights.begin(), weights.end()));
  };
  const Weight test = weigh(split.test);
  const double share = static_cast<double>(test) / (weigh(split.training) + test);
  if (std::abs(share - wanted) < 0.02) return;
  job.monitor.note(fmt::format(
      "{}: the test rows are {:.0f}% of all, as near as the rows that must stay together allow",
      option_name("holdout"), 100 * share));
}

Sides choose_holdout(const Communicator& comm, const Data& data, const HoldoutOptions& options) {
  Sides sides = choose_test_rows(comm, data.shard.table, options);
  require_test_side(comm, sides, options);
  return sides;
}

/// The labels of the rows on one side, or of all rows if there are no `sides`.
std::vector<roles::LabelRows> count_labels(const Communicator& comm, const Data& data,
                                           const Sides& sides = {}, Side side = Side::training) {
  const Table& table = data.shard.table;
  std::vector<Weight> weights(data.labels.words.size());
  data.labels.codes.visit([&](auto codes) {
    for (std::size_t row = 0; row < codes.size(); ++row) {
      if (sides.empty() || sides[row] == side) weights[codes[row]] += table.weight(row);
    }
  });
  comm.sum_each(weights);
  // A table of one row for each label gives their classes.
  Column words = data.labels;
  words.codes = Codes::make(weights.size(), weights.size(), std::identity());
  Table classes{.classes = table.classes};
  roles::assign_classes(words, data.summary.class_mapping, classes);
  std::vector<roles::LabelRows> counts;
  for (std::size_t code = 1; code < weights.size(); ++code) {
    if (weights[code] == 0) continue;
    counts.push_back({words.words[code], classes.classes[classes.labels[code]], weights[code]});
  }
  return counts;
}

void add_unseen_labels(Job& job, std::span<const roles::LabelRows> training,
                       std::span<const roles::LabelRows> test) {
  UnseenLabels unseen = roles::find_unseen_labels(training, test);
  if (!unseen.empty()) job.results.add(std::move(unseen));
}

/// Without the options that speak of the training data alone.
ReadOptions for_test_rows(ReadOptions reading) {
  reading.label.clear();
  reading.order_by.clear();
  reading.group_by.clear();
  reading.head.reset();
  return reading;
}

Shard read_test_rows(Job& job, const Data& training, const Input& input,
                     const ReadOptions& reading) {
  Data test =
      read_conforming(job.comm, input, training.schema, for_test_rows(reading), job.monitor);
  test.summary.tests_on_random_rows = test.summary.picked_rows > 0;
  job.results.add(TestDataSummary{spelt(test.summary, job.context)});
  const Sides sides =
      test.summary.tests_on_random_rows ? leave_out_picked_rows(job, test) : Sides();
  add_unseen_labels(job, count_labels(job.comm, training),
                    count_labels(job.comm, test, sides, Side::test));
  if (!test.summary.tests_on_random_rows) return std::move(test.shard);
  return take_side(job.comm, test.shard, sides, Side::test);
}

/// Returns the root's copy of the whole table that `read_shards` reads.
DataTable read_whole(const Context& context, const std::function<Data(Job&)>& read_shards) {
  Context unsaved = context;
  unsaved.archive.clear();
  DataTable whole;
  run_job(unsaved, 1, [&](Job& job) {
    Data data = read_shards(job);
    Table table = replicate(job.comm, std::move(data.shard));
    if (!job.comm.is_root()) return;
    whole = {std::move(table), std::move(data.schema), spelt(std::move(data.summary), context),
             std::move(data.origin)};
  });
  return whole;
}

const RowOrigin& origin_of(const DataTable& data) {
  if (!data.origin) throw UsageError("the table was not read from an input");
  return *data.origin;
}

}  // namespace

DataTable read(const Input& input, const TableOptions& options, const Context& context) {
  return read_whole(context, [&](Job& job) {
    return read_data(job.comm, input, options.reading, job.monitor,
                     {.source_rows = true, .unlabelled = options.keep_unlabelled});
  });
}

DataTable read_new_rows(const Schema& schema, const Input& input, const ReadOptions& options,
                        const Context& context) {
  if (schema.features.empty()) throw UsageError("the schema has no features");
  return read_whole(context, [&](Job& job) {
    return read_conforming(job.comm, input, schema, options, job.monitor,
                           {.source_rows = true, .unlabelled = true});
  });
}

std::string source_of(const DataTable& data, std::int64_t source_row) {
  return origin_of(data).source_of(source_row);
}

void write_rows(const DataTable& data, std::span<const std::int64_t> source_rows,
                const WriteRowsOptions& options, const Context& context) {
  run_job_on_root({.ranks = context.ranks}, [&](Job&) {
    write_source_rows(origin_of(data), source_rows, options, context.overwrite,
                      context.should_stop);
  });
}

void check_files(Job& job, const Input& input, const ReadOptions& reading, const Input& test,
                 const std::string& export_path) {
  if (input.empty()) throw UsageError("there is no input to read");
  refuse_second_standard_input({&input, &test});
  if (job.comm.is_root()) {
    std::vector<NamedFile> inputs{{option_name("classes"), reading.classes}};
    for (const std::string& path : input.files) inputs.push_back({"the data", path});
    for (const std::string& path : test.files) inputs.push_back({option_name("test"), path});
    const NamedFile outputs[] = {{"the archive", job.context.archive},
                                 {option_name("export"), export_path}};
    refuse_clashes(outputs, inputs);
    if (!export_path.empty()) check_export(export_path, job.context.overwrite);
  }
  job.comm.barrier();
}

Data read_rows(Job& job, const Input& input, const ReadOptions& reading, const KeptRows& keep,
               const std::vector<Input>& compared) {
  Data data = read_data(job.comm, input, reading, job.monitor, keep, compared);
  job.results.add(spelt(data.summary, job.context));
  if (!data.leaks.columns.empty() || !data.leaks.give_aways.empty()) job.results.add(data.leaks);
  return data;
}

Data read_rows_to_compare(Job& job, const Data& training, const Input& input,
                          const ReadOptions& reading) {
  Data test = read_conforming(job.comm, input, training.schema, for_test_rows(reading), job.monitor,
                              {.source_rows = true, .unlabelled = true});
  job.results.add(TestDataSummary{spelt(test.summary, job.context)});
  add_unseen_labels(job, count_labels(job.comm, training), count_labels(job.comm, test));
  return test;
}

TrainingAndTest read_training_and_test(Job& job, const Input& input, const ReadOptions& reading,
                                       const TestRows& test, const KeptRows& keep, Testing testing,
                                       ShareOf share_of) {
  std::optional<HoldoutOptions> holdout =
      holdout_options(reading, test, testing, job.results.provenance.seed);
  if (holdout) holdout->share_of = share_of;
  const Data data = read_rows(job, input, reading, keep, {test.input});
  if (!test.input.empty())
    return {data.shard, read_test_rows(job, data, test.input, reading), data.origin};
  const bool uses_marks = holdout
                              ? data.summary.picked_rows > 0
                              : (testing == Testing::if_marked || testing == Testing::required) &&
                                    calls_for_random_test(job.comm, data);
  if (!holdout && !uses_marks) {
    if (testing == Testing::required) require_test_rows(reading, test);
    return {.training = data.shard, .origin = data.origin};
  }
  return job.time("split", [&]() -> TrainingAndTest {
    const Sides sides = uses_marks
                            ? choose_random_rows(job, data, split_by(reading))
                            : choose_holdout(job.comm, data, holdout.value_or(HoldoutOptions{}));
    add_unseen_labels(job, count_labels(job.comm, data, sides, Side::training),
                      count_labels(job.comm, data, sides, Side::test));
    Split split = split_at(job.comm, data.shard, sides);
    const bool weighs_copies = share_of == ShareOf::all_rows || split_by(reading) != SplitBy::rows;
    if (holdout && !uses_marks && weighs_copies) note_share(job, split, holdout->share);
    return {std::move(split.training), std::move(split.test), data.origin};
  });
}

SplitBy split_by(const ReadOptions& reading) {
  if (!reading.group_by.empty()) return SplitBy::group;
  return reading.order_by.empty() ? SplitBy::rows : SplitBy::order;
}

void require_test_rows(const ReadOptions& reading, const TestRows& test) {
  if (!test.empty() || split_by(reading) != SplitBy::rows) return;
  throw UsageError(fmt::format("give rows to test on: {} FILE or {} 30%", option_name("test"),
                               option_name("holdout")));
}

void require_learners(std::span<const LearnerPtr> learners) {
  if (learners.empty() || std::ranges::count(learners, nullptr) > 0) {
    throw UsageError(fmt::format("{}: a learner is required", option_name("classifier")));
  }
  distinct_names(learners);
}

}  // namespace leanset
