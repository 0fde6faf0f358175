#include "leanset/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <utility>

#include "base/amount.hpp"
#include "base/count_text.hpp"
#include "base/option_name.hpp"
#include "reduce/compare.hpp"
#include "table/fingerprint.hpp"
#include "workflows/checkpoint.hpp"
#include "workflows/failures.hpp"
#include "workflows/rows.hpp"

namespace leanset {
namespace {

ComparisonPlan plan_comparison(const CompareOptions& options) {
  require_test_rows(options.reading, options.test);
  require_learners(options.learners);
  const std::set<int> bins(options.bins.begin(), options.bins.end());
  if (bins.empty()) throw UsageError(fmt::format("{}: the list is empty", option_name("k")));
  require_at_least(option_name("k"), *bins.begin(), 1);
  return {.bins = {bins.begin(), bins.end()},
          .hdr = {.scale = options.scale,
                  .weights = options.weights,
                  .thinning = {.seed = options.seed}},
          .ranking = ranking_options(options.queries, options.seed),
          .learners = options.learners,
          .split_by = split_by(options.reading),
          .seed = options.seed};
}

std::vector<std::int64_t> parse_volumes(const CompareOptions& options, std::int64_t training_rows) {
  auto volumes = parse_amounts(options.volumes, training_rows, option_name("volumes"));
  for (const std::int64_t volume : volumes) {
    if (volume >= 1 && volume <= training_rows) continue;
    throw UsageError(fmt::format("{} {}: must be from 1 to the {} training rows",
                                 option_name("volumes"), volume, format_count(training_rows)));
  }
  return volumes;
}

/// The key depends on the rows, and not on the files or the options that they were read with.
std::string checkpoint_key(const Job& job, const ComparedRows& rows, const ComparisonPlan& plan) {
  if (job.context.archive.empty()) return {};
  // The distinct rows show neither the groups and times, nor the order that volumes are taken in.
  const std::uint64_t input = shard_fingerprint(job.comm, rows.input, !plan.volumes.empty());
  if (!job.comm.is_root()) return {};
  std::string key = fmt::format(
      "compare version {} {} {} {} {} {} {} {} {} {} ", comparison_version,
      fingerprint(rows.test, fingerprint(rows.training, input)), rows.training.has_normal_class,
      static_cast<int>(plan.split_by), plan.bins, static_cast<int>(plan.hdr.scale),
      plan.hdr.weights, plan.ranking.queries.value_or(0), plan.volumes, plan.seed);
  for (const Column& column : rows.training.features) key += column.declared ? 'd' : '-';
  for (const LearnerPtr& learner : plan.learners) key += "\n" + describe(learner->identity());
  return key;
}

}  // namespace

Results compare(const Input& input, const CompareOptions& options, const Context& context) {
  const ComparisonPlan unsized_plan = plan_comparison(options);
  return run_job(context, options.seed, [&](Job& job) {
    const Communicator& comm = job.comm;
    check_files(job, input, options.reading, options.test.input);
    TrainingAndTest read = read_training_and_test(job, input, options.reading, options.test);
    ComparisonPlan plan = unsized_plan;
    plan.volumes = parse_volumes(options, comm.sum(read.training.table.rows()));
    const ComparedRows rows = job.time("distinct", [&] {
      return prepare_comparison(comm, std::move(read.training),
                                std::move(read.test).value_or(Shard{}));
    });

    Comparison comparison;
    Checkpoint checkpoint(job, checkpoint_key(job, rows, plan),
                          [&](Results& saved) { saved.add(comparison); });
    if (const Results saved = checkpoint.load(); saved.find<Comparison>()) {
      comparison = saved.get<Comparison>();
      job.monitor.note(fmt::format("resuming from {}, after '{}'", saved.path,
                                   comparison.configurations.back().name));
    }
    const auto save = [&] {
      checkpoint.mark_unsaved();
      checkpoint.save();
    };
    LearnerFailures failures;
    const auto work = [&] { compare(comm, rows, plan, comparison, save, job.monitor, &failures); };
    job.time("comparison",
             [&] { checkpoint.run(work, [] { return "the finished configurations"; }); });

    if (comm.is_root()) job.results.add(comparison);
    add_failures(job, std::move(failures));
    finish(job);
    checkpoint.remove();
  });
}

}  // namespace leanset
