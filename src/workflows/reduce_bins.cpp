#include "workflows/reduce_bins.hpp"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "archive/reduction.hpp"
#include "export/write.hpp"
#include "reduce/assessment.hpp"
#include "reduce/search.hpp"
#include "table/distinct.hpp"
#include "table/fingerprint.hpp"
#include "workflows/checkpoint.hpp"
#include "workflows/failures.hpp"
#include "workflows/rows.hpp"

namespace leanset {
namespace {

HdrOptions hdr_options(const ReduceOptions& options) {
  HdrOptions hdr{.originals = options.originals,
                 .weights = options.weights,
                 .thinning = {.condense = options.condense, .seed = options.seed}};
  hdr.bins = options.bins.value_or(hdr.bins);
  hdr.scale = options.scale.value_or(hdr.scale);
  hdr.thinning.min_per_class = options.min_per_class.value_or(hdr.thinning.min_per_class);
  return hdr;
}

/// It differs whenever the rows or the options do, but not with the number of ranks.
std::string search_key(const Job& job, const Shard& rows, const ReduceOptions& options,
                       const Promise& promise) {
  if (job.context.archive.empty()) return {};
  std::string key = fmt::format(
      "bins version {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} ", search_version,
      shard_fingerprint(job.comm, rows, false), rows.table.has_normal_class,
      describe(options.learners.front()->identity()), promise.max_loss, promise.fpr,
      options.max_rows.value_or(0), options.min_per_class.value_or(0), options.queries.value_or(0),
      options.bins.value_or(0), options.scale ? static_cast<int>(*options.scale) : -1,
      options.weights, options.originals, options.condense,
      static_cast<int>(split_by(options.reading)), options.seed);
  for (const Column& column : rows.table.features) key += column.declared ? 'd' : '-';
  return key;
}

/// The search, which goes on from a checkpoint if there is one, and keeps it up to date.
class ResumableSearch {
 public:
  ResumableSearch(Job& job, const Shard& training, const ReduceOptions& options,
                  const Promise& promise)
      : job_(job),
        options_{.learner = options.learners.front(),
                 .promise = promise,
                 .max_rows = options.max_rows,
                 .start = hdr_options(options),
                 .search_bins = !options.bins,
                 .search_scale = !options.scale,
                 .split_by = split_by(options.reading)},
        // Distinct rows have no groups or times to split by.
        input_(options_.split_by == SplitBy::rows ? Shard{} : training),
        checkpoint_(job, search_key(job, training, options, promise),
                    [this](Results& saved) { saved.add(progress_); }) {}

  Reduction run(const Shard& distinct, const Ranking& ranking) {
    if (const Results saved = checkpoint_.load(); saved.find<SearchProgress>()) {
      progress_ = saved.get<SearchProgress>();
      job_.monitor.note("resuming from " + saved.path);
    }
    progress_.counts = job_.comm.broadcast(progress_.counts);
    options_.log = {&progress_, [this] {
                      checkpoint_.mark_unsaved();
                      checkpoint_.save_if_due();
                    }};
    Reduction reduction;
    const auto search = [&] {
      auto found = reduce_automatically(job_.comm, distinct, std::move(input_), ranking, options_,
                                        job_.monitor);
      job_.results.add(std::move(found.search));
      reduction = std::move(found.reduction);
    };
    checkpoint_.run(search, [] { return "the measured candidates"; });
    return reduction;
  }

  void remove_checkpoint() const { checkpoint_.remove(); }

 private:
  Job& job_;
  SearchOptions options_;
  Shard input_;
  SearchProgress progress_;
  Checkpoint checkpoint_;
};

}  // namespace

void reduce_bins(Job& job, const Input& input, const ReduceOptions& options,
                 const Promise& promise) {
  const Communicator& comm = job.comm;
  const RankingOptions ranking_settings = ranking_options(options.queries, options.seed);
  check_files(job, input, options.reading, options.test.input, options.export_path);
  TrainingAndTest rows = read_training_and_test(
      job, input, options.reading, options.test, {},
      options.automatic ? Testing::if_asked_for_a_search : Testing::if_asked);
  std::optional<ResumableSearch> search;
  if (options.automatic) search.emplace(job, rows.training, options, promise);
  const Shard distinct =
      job.time("distinct", [&] { return distinct_rows(comm, std::exchange(rows.training, {})); });
  const Ranking& ranking =
      job.results.add(rank_features(comm, distinct, ranking_settings, job.monitor));
  Reduction reduction;
  if (search) {
    search_for_first_learner(options.learners, [&] { reduction = search->run(distinct, ranking); });
  } else {
    reduction = hdr(comm, distinct, ranking, hdr_options(options), job.monitor);
  }

  ReductionRecord record{reduction.options, reduction.features,
                         count_class_rows(comm, distinct, reduction.rows)};
  if (record.options.bins != HdrOptions::no_bins) record.rows = reduced_rows(comm, reduction);
  job.results.add(std::move(record));
  if (rows.test) {
    add_assessment(job, options.learners, [&](auto learners, LearnerFailures& failures) {
      return assess(comm, distinct, reduction, *rows.test, learners, options.seed, promise,
                    job.monitor, &failures);
    });
  }
  if (!options.export_path.empty()) {
    const WriteOptions writing{.overwrite = job.context.overwrite, .weights = options.weights};
    job.time("export", [&] { write_table(comm, reduction.rows, options.export_path, writing); });
  }
  finish(job);
  if (search) search->remove_checkpoint();
}

}  // namespace leanset
