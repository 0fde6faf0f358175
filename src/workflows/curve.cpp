#include "leanset/curve.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/option_name.hpp"
#include "curve/measure.hpp"
#include "curve/overlap.hpp"
#include "fit/analysis.hpp"
#include "workflows/checkpoint.hpp"
#include "workflows/rows.hpp"
#include "workflows/trials_key.hpp"

namespace leanset {
namespace {

std::string name_of_earlier(const Results& earlier) {
  return earlier.path.empty() ? "the earlier results" : earlier.path;
}

CurveOptions with_defaults(CurveOptions options) {
  require_learners({&options.learner, 1});
  if (options.repeats) require_at_least(option_name("repeats"), *options.repeats, 1);
  // These ask about test rows that stay the same at every size.
  const std::string needs_test = options.grow + options.reading.order_by + options.reading.group_by;
  if (!needs_test.empty() && options.test.empty()) options.test.holdout = "30%";

  if (!options.extend) return options;
  const Curve* earlier = options.extend->find<Curve>();
  if (!earlier) {
    throw Error(fmt::format("{} {}: it holds no trials", option_name("extend"),
                            name_of_earlier(*options.extend)));
  }
  if (!options.repeats) options.repeats = static_cast<int>(earlier->repeats());
  if (options.sizes.empty()) options.sizes.push_back(std::to_string(earlier->sizes.front()));
  return options;
}

void extend(Job& job, Curve& curve, const Results& earlier, std::uint64_t data,
            const CurveOptions& options) {
  if (!has_same_trials(earlier, data, options)) {
    const std::string& job_text = earlier.provenance.job;
    throw Error(fmt::format("{} {}: it was measured on other data or with other options{}",
                            option_name("extend"), name_of_earlier(earlier),
                            job_text.empty() ? "" : ":\n" + job_text));
  }
  adopt_trials(curve, earlier.get<Curve>());
  job.monitor.note(fmt::format("keeping the {} trials of {}", count_measured_trials(curve),
                               name_of_earlier(earlier)));
}

std::string trials_done(const Curve& curve) {
  return fmt::format("{} of {} trials", count_measured_trials(curve),
                     curve.sizes.size() * curve.repeats());
}

/// Measures what neither the curve nor its checkpoint has.
void measure(Job& job, Checkpoint& checkpoint, const Pool& pool, const CurveOptions& options,
             Curve& curve) {
  const Results saved = checkpoint.load();
  if (const Curve* earlier = saved.find<Curve>();
      earlier && earlier->trials_key == curve.trials_key) {
    adopt_trials(curve, *earlier);
    job.monitor.note(fmt::format("resuming from {}, with {} done", saved.path, trials_done(curve)));
  }

  const auto measured = [&](double done) {
    job.monitor.progress("trials", done);
    checkpoint.mark_unsaved();
    checkpoint.save_if_due();
  };
  bool said_stopping = false;
  const auto poll = [&](bool stopping) {
    if (!stopping) return checkpoint.save_if_due();
    // A launcher may kill this rank before the trials under way end, so it saves and speaks now.
    checkpoint.save();
    if (!checkpoint.is_kept() || std::exchange(said_stopping, true)) return;
    job.monitor.note(
        fmt::format("stopping; {} are saved, and the same command resumes", trials_done(curve)));
  };
  try {
    measure_curve(job.comm, pool, options, curve, {measured, poll});
  } catch (const Stopped&) {
    if (!checkpoint.is_kept()) throw;
    checkpoint.save();
    throw Stopped(
        fmt::format("stopped with {} saved; the same command resumes", trials_done(curve)));
  } catch (const std::exception&) {
    checkpoint.save();
    throw;
  }
  checkpoint.complete();
}

void conclude(const Pool& pool, const CurveOptions& options, Curve curve, Results& results) {
  results.add(Protocol{.holdout = options.test.holdout,
                       .order_by = options.reading.order_by,
                       .group_by = options.reading.group_by,
                       .sampling = options.sampling,
                       .rebalance = options.rebalance,
                       .cuts_from_whole_table = options.learner->abilities().looks_beyond_sample});
  results.add(analyse(curve_points(curve, options.forecast.metric), options.forecast.fit));
  Overlap overlap = sample_overlap(pool.table, curve, options.seed);
  if (!overlap.classes.empty()) results.add(std::move(overlap));
  results.add(std::move(curve));
}

}  // namespace

Results curve(const Input& input, const CurveOptions& given, const Context& context) {
  const CurveOptions options = with_defaults(given);
  return run_job(context, options.seed, [&](Job& job) {
    check_files(job, input, options.reading, options.test.input);
    TrainingAndTest rows = read_training_and_test(job, input, options.reading, options.test);
    const Pool pool = job.time("distinct", [&] {
      return make_pool(job.comm, std::move(rows.training), std::move(rows.test));
    });
    Curve trials = plan_curve(pool, options);
    const std::uint64_t data = fingerprint(pool);
    trials.trials_key = trials_key(data, options);
    if (options.extend) extend(job, trials, *options.extend, data, options);
    check_fit_options(plan_points(trials, options.forecast.metric), options.forecast.fit);

    Checkpoint checkpoint(
        job, fmt::format("{} {} {}", trials.trials_key, trials.sizes, trials.repeats()),
        [&](Results& saved) { saved.add(trials); });
    job.time("trials", [&] { measure(job, checkpoint, pool, options, trials); });
    job.time("fit", [&] {
      if (job.comm.is_root()) conclude(pool, options, std::move(trials), job.results);
    });
    finish(job);
    checkpoint.remove();
  });
}

}  // namespace leanset
