#include "leanset/curve.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/option_name.hpp"
#include "curve/plan.hpp"
#include "fit/analysis.hpp"
#include "fit/curve_points.hpp"
#include "workflows/curve_picked.hpp"
#include "workflows/curve_rows.hpp"
#include "workflows/curve_steps.hpp"
#include "workflows/rows.hpp"
#include "workflows/trials_key.hpp"

namespace leanset {
namespace {

constexpr int fewest_pool_rows = 100;

CurveOptions with_defaults(CurveOptions options) {
  require_learners({&options.learner, 1});
  if (options.repeats) require_at_least(option_name("repeats"), *options.repeats, 1);
  if (options.pool_rows) {
    require_at_least(option_name("pool-rows"), static_cast<double>(*options.pool_rows),
                     fewest_pool_rows);
  }
  if (options.repeats && options.repeats_by_size) {
    throw UsageError(fmt::format("give {} or {}, not both", option_name("repeats"),
                                 option_name("repeats-by-size")));
  }
  // These ask about test rows that stay the same at every size.
  const std::string needs_test = options.grow + options.reading.order_by + options.reading.group_by;
  const bool is_picked = options.sampling == Sampling::picked;
  if ((is_picked || !needs_test.empty()) && options.test.empty())
    options.test.holdout = default_holdout;
  if (is_picked) check_picked_options(options);

  if (!options.extend) return options;
  const Curve* earlier = options.extend->find<Curve>();
  if (!earlier) {
    throw Error(fmt::format("{} {}: it holds no trials", option_name("extend"),
                            name_of_earlier(*options.extend)));
  }
  if (earlier->duplicates != options.duplicates) {
    // An archive from before the present defaults differs in both.
    const std::string classifier =
        earlier->classifier == options.learner->identity().name
            ? ""
            : fmt::format(" {} {}", option_name("classifier"), earlier->classifier);
    throw Error(fmt::format("{} {}: it was measured with {} {}{}", option_name("extend"),
                            name_of_earlier(*options.extend), option_name("duplicates"),
                            duplicates_names[static_cast<int>(earlier->duplicates)], classifier));
  }
  cover_trials(*earlier, options);
  return options;
}

std::string trials_done(const Curve& curve) {
  return fmt::format("{} of {} trials", count_measured_trials(curve), count_planned_trials(curve));
}

/// Measures what neither the curve nor its checkpoint has.
void measure(Job& job, Checkpoint& checkpoint, const CurveRows& rows, const CurveOptions& options,
             Curve& curve) {
  const Results saved = checkpoint.load();
  if (const Curve* earlier = saved.find<Curve>();
      earlier && earlier->trials_key == curve.trials_key) {
    adopt_trials(curve, *earlier);
    job.monitor.note(fmt::format("resuming from {}, with {} done", saved.path, trials_done(curve)));
  }
  const auto done = [&] { return trials_done(curve); };
  run_with_checkpoint(job, checkpoint, done, [&](const HooksOf& hooks_of) {
    measure_curve(job.comm, rows.pool, options, curve, hooks_of("trials"));
    if (!rows.later) return;
    // These trials are few, so no checkpoint keeps them.
    Curve later = plan_later_trials(*rows.later, curve);
    measure_curve(job.comm, *rows.later, options, later, hooks_of("later traffic"));
    job.results.add(LaterTraffic{job.results.get<DataSummary>().time_column, std::move(later)});
  });
}

void curve_of_drawn_rows(Job& job, const CurveRows& rows, const CurveOptions& options) {
  const Metric& metric = options.forecast.metric;
  Curve trials = plan_curve(rows.pool, options);
  const std::uint64_t data = fingerprint(rows.pool);
  trials.trials_key = trials_key(data, options);
  extend_curve(job, trials, data, options);
  check_fit_options(plan_points(trials, metric), options.forecast.fit);
  note_unused_fpr(metric, job.monitor);

  Checkpoint checkpoint(job, checkpoint_key(trials), [&](Results& saved) { saved.add(trials); });
  job.time("trials", [&] { measure(job, checkpoint, rows, options, trials); });
  job.time("fit", [&] {
    if (!job.comm.is_root()) return;
    add_curve(rows.pool, options, std::move(trials), job.results);
    job.results.add(analyse(curve_points(job.results, metric), options.forecast.fit));
  });
  finish(job);
  checkpoint.remove();
}

}  // namespace

Results curve(const Input& input, const CurveOptions& given, const Context& context) {
  const CurveOptions options = with_defaults(given);
  return run_job(context, options.seed, [&](Job& job) {
    check_files(job, input, options.reading, options.test.input);
    const CurveRows rows = read_curve_rows(job, input, options);
    if (options.sampling == Sampling::picked) return curve_of_picked_rows(job, rows.pool, options);
    curve_of_drawn_rows(job, rows, options);
  });
}

}  // namespace leanset
