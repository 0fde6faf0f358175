#include "workflows/reduce_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/joined.hpp"
#include "export/source_rows.hpp"
#include "parallel/message.hpp"
#include "reduce/assessment.hpp"
#include "reduce/row_folds.hpp"
#include "reduce/row_growth.hpp"
#include "reduce/row_search.hpp"
#include "table/distinct.hpp"
#include "table/fingerprint.hpp"
#include "workflows/checkpoint.hpp"
#include "workflows/failures.hpp"
#include "workflows/rows.hpp"

namespace leanset {
namespace {

/// It differs whenever the rows or the options do, but not with the number of ranks.
std::string search_key(const Job& job, const Shard& input, const RowSearchOptions& options) {
  if (job.context.archive.empty()) return {};
  // A checkpoint holds positions, which rows without a label can shift.
  const std::int64_t positions = job.comm.sum(
      std::reduce(input.table.source_rows.begin(), input.table.source_rows.end(), std::int64_t{0}));
  return fmt::format("rows {} {} {} {} {} {} {} {} {} {}", shard_fingerprint(job.comm, input, true),
                     positions, input.table.has_normal_class, describe(options.learner->identity()),
                     options.promise.max_loss, options.promise.fpr, options.max_rows.value_or(0),
                     options.min_per_class, static_cast<int>(options.split_by), options.seed);
}

/// The search, which goes on from a checkpoint if there is one, and keeps it up to date.
std::optional<std::vector<std::int64_t>> resume_search(Job& job, Checkpoint& checkpoint,
                                                       const Shard& distinct, const Shard& input,
                                                       const RowSearchOptions& options,
                                                       RowSearchState& state) {
  const Results saved = checkpoint.load();
  if (const auto* earlier = saved.find<RowSearchState>()) {
    state = *earlier;
    job.monitor.note(fmt::format("resuming from {}, with {} sizes tried", saved.path,
                                 state.search.steps.size()));
  }
  state.progress = from_message<RowSearchProgress>(job.comm.broadcast(to_message(state.progress)));
  const auto advanced = [&](double done) {
    job.monitor.progress("search", done);
    checkpoint.mark_unsaved();
    checkpoint.save_if_due();
  };
  std::optional<std::vector<std::int64_t>> kept;
  checkpoint.run([&] { kept = search_rows(job.comm, distinct, input, options, state, advanced); },
                 [&] { return fmt::format("the {} sizes tried", state.search.steps.size()); });
  return kept;
}

/// Every training row's position, in rising order.
std::vector<std::int64_t> all_source_rows(const Communicator& comm, const Table& shard) {
  std::vector<std::int64_t> all = joined(comm.all_gather(shard.source_rows));
  std::ranges::sort(all);
  return all;
}

/// A row of the input counts once, whatever its weight, before as well as after.
std::vector<ClassRows> count_kept_rows(const Communicator& comm, const Shard& input,
                                       const Shard& distinct, const Shard& kept) {
  std::vector<ClassRows> classes = count_class_rows(comm, distinct, distinct_rows(comm, kept));
  const std::vector<std::int64_t> before = class_sizes(comm, input.table);
  const std::vector<std::int64_t> after = class_sizes(comm, kept.table);
  for (std::size_t label = 0; label < classes.size(); ++label) {
    classes[label].before = before[label];
    classes[label].after = after[label];
  }
  return classes;
}

}  // namespace

void reduce_rows(Job& job, const Input& input, const ReduceOptions& options,
                 const Promise& promise) {
  const Communicator& comm = job.comm;
  check_source_rows_export(options.export_path);
  check_files(job, input, options.reading, options.test.input, options.export_path);
  TrainingAndTest rows =
      read_training_and_test(job, input, options.reading, options.test, {.source_rows = true},
                             Testing::if_asked_for_a_search);
  const Shard distinct = job.time("distinct", [&] { return distinct_rows(comm, rows.training); });

  const RowSearchOptions settings{options.learners.front(),  promise,
                                  options.max_rows,          options.min_per_class.value_or(1),
                                  split_by(options.reading), options.seed};
  RowSearchState state{.search = {.classifier = settings.learner->identity().name,
                                  .max_loss = promise.max_loss,
                                  .fpr = promise.fpr,
                                  .max_rows = options.max_rows}};
  Checkpoint checkpoint(job, search_key(job, rows.training, settings),
                        [&](Results& saved) { saved.add(state); });
  std::optional<std::vector<std::int64_t>> found;
  job.time("search", [&] {
    search_for_first_learner(options.learners, [&] {
      found = resume_search(job, checkpoint, distinct, rows.training, settings, state);
    });
  });
  job.results.add(state.search);

  const std::vector<std::int64_t> positions =
      found ? std::move(*found) : all_source_rows(comm, rows.training.table);
  // These are the rows as a reader of the export would hold them.
  Shard kept = take_rows(comm, rows.training, rows_at(rows.training.table, positions));
  job.results.add(RowSelection{count_kept_rows(comm, rows.training, distinct, kept), positions});
  rows.training = {};

  if (rows.test) {
    add_assessment(job, options.learners, [&](auto learners, LearnerFailures& failures) {
      return assess(comm, distinct, kept, *rows.test, learners, options.seed, promise, job.monitor,
                    &failures);
    });
  }
  if (!options.export_path.empty()) {
    job.time("export", [&] {
      if (!comm.is_root()) return;
      write_source_rows(*rows.origin, positions, {options.export_path}, job.context.overwrite,
                        job.context.should_stop);
    });
  }
  finish(job);
  checkpoint.remove();
}

}  // namespace leanset
