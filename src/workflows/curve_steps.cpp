#include "workflows/curve_steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/option_name.hpp"
#include "curve/overlap.hpp"
#include "curve/plan.hpp"
#include "workflows/trials_key.hpp"

namespace leanset {

std::string name_of_earlier(const Results& earlier) {
  return earlier.path.empty() ? "the earlier results" : earlier.path;
}

void extend_curve(Job& job, Curve& curve, std::uint64_t data, const CurveOptions& options) {
  if (!options.extend) return;
  const Results& earlier = *options.extend;
  if (!has_same_trials(earlier, data, options)) {
    const std::string& job_text = earlier.provenance.job;
    throw Error(fmt::format(
        "{} {}: it was measured on other data or with other options, or by an earlier version of "
        "its classifier{}",
        option_name("extend"), name_of_earlier(earlier), job_text.empty() ? "" : ":\n" + job_text));
  }
  adopt_trials(curve, earlier.get<Curve>());
  if (count_measured_trials(curve) == 0) {
    return job.monitor.note(
        fmt::format("the trials of {} counted no alerts at this rate, so they are measured again",
                    name_of_earlier(earlier)));
  }
  job.monitor.note(fmt::format("keeping the {} trials of {}", count_measured_trials(curve),
                               name_of_earlier(earlier)));
}

std::string checkpoint_key(const Curve& curve) {
  return fmt::format("{} {} {} {}", curve.trials_key, curve.sizes, curve.planned_repeats,
                     curve.fprs);
}

void run_with_checkpoint(Job& job, Checkpoint& checkpoint, const std::function<std::string()>& done,
                         const std::function<void(const HooksOf&)>& work) {
  bool said_stopping = false;
  const auto poll = [&](bool stopping) {
    if (!stopping) return checkpoint.save_if_due();
    // A launcher may kill this rank before the trials under way end, so it saves and speaks now.
    checkpoint.save();
    if (!checkpoint.is_kept() || std::exchange(said_stopping, true)) return;
    job.monitor.note(fmt::format("stopping; {} are saved, and the same command resumes", done()));
  };
  const auto hooks_of = [&](std::string task) -> TrialHooks {
    const auto measured = [&, task = std::move(task)](double share) {
      job.monitor.progress(task, share);
      checkpoint.mark_unsaved();
      checkpoint.save_if_due();
    };
    return {measured, poll};
  };
  checkpoint.run([&] { work(hooks_of); }, done);
}

void add_curve(const Pool& pool, const CurveOptions& options, Curve curve, Results& results) {
  results.add(Protocol{.holdout = options.test.holdout,
                       .order_by = options.reading.order_by,
                       .group_by = options.reading.group_by,
                       .sampling = options.sampling,
                       .rebalance = options.rebalance,
                       .cuts_from_whole_table = options.learner->abilities().looks_beyond_sample,
                       .test_rows_left_out = pool.test_rows_left_out,
                       .test_rows_as_read = pool.test_rows_as_read});
  Overlap overlap = sample_overlap(pool.table, curve, options.seed);
  if (!overlap.classes.empty()) results.add(std::move(overlap));
  results.add(std::move(curve));
}

}  // namespace leanset
