#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/method_options.hpp"
#include "cli/options/job_file.hpp"
#include "cli/publish.hpp"
#include "cli/resumable.hpp"
#include "cli/test_rows.hpp"
#include "leanset/archive/file.hpp"
#include "leanset/base/error.hpp"
#include "leanset/curve/measure.hpp"

namespace leanset::cli {
namespace {

std::string trials_done(const Curve& curve) {
  return fmt::format("{} of {} trials", count_measured_trials(curve),
                     curve.sizes.size() * curve.repeats());
}

class CurveCommand : public Command {
 public:
  About about() const override {
    return {.name = "curve",
            .summary = "measure a learning curve for each class, fit it and forecast",
            .example = "leanset curve flows.csv --target macro=0.8 -o curve.h5"};
  }

  void declare(Options& options) override {
    declare_test_rows(options, rows_);
    options.add("--sizes SIZES", &curve_.sizes, "training sizes, in rows or percent",
                {.if_absent = even_default_sizes});
    options.add("--repeats N", &curve_.repeats, "trials at each size",
                {.at_least = 1, .given = &repeats_given_});
    declare_trial(options);
    declare_fitting(options, metric_, fit_);
    options.add("--extend OLD.h5", &extend_, "add sizes or repeats to this archive's trials",
                {.file = File::read, .in_job = false});
    options.add("--checkpoint-every SECONDS", &checkpoint_seconds_,
                "how often finished work is saved beside the archive",
                {.at_least = 0, .in_job = false});
  }

  ExitStatus run(Context& context) override {
    const Communicator& comm = context.comm;
    Resumable resumable(context);
    const Results earlier = extend_.empty() ? Results() : from_tree(load_archive(extend_));
    settle_options(context.common.seed, earlier);

    Results results;
    TrainingAndTest rows = read_training_and_test(context, rows_, results);
    const Pool pool = context.monitor.time(comm, "distinct", [&] {
      return make_pool(comm, std::move(rows.training), std::move(rows.test));
    });
    Curve curve = plan_curve(pool, curve_);
    curve.trials_key = trials_key(pool);
    if (earlier.curve) extend(context, curve, *earlier.curve, earlier.provenance.job);
    check_fit_options(plan_points(curve, metric_), fit_);

    const auto trials = [&] { return measure(context, resumable, pool, curve); };
    if (!context.monitor.time(comm, "trials", trials)) return exit_resumable;
    context.monitor.time(comm, "fit", [&] {
      if (comm.is_root()) conclude(pool, std::move(curve), results);
    });
    publish(context, std::move(results));
    resumable.finish();
    return exit_done;
  }

 private:
  /// The options that decide what a trial of a given size and repeat measures. Their text is part
  /// of the trials' key, so a change to their names or order stops --extend on older archives.
  void declare_trial(Options& options) {
    declare_classifier(options, curve_.classifier);
    options.add("--discretize FROM",
                choice(&curve_.classifier.cuts_from_whole_table, cut_source_names),
                "naive-bayes: the rows that its cuts are learnt from");
    options.add("--sampling HOW", choice(&curve_.sampling, sampling_names),
                "how a sample is drawn");
    options.add("--rebalance HOW", choice(&curve_.rebalance, rebalance_names),
                "even out a sample's classes");
    options.add("--grow CLASS", &curve_.grow, "vary this class's rows, and hold the others'");
  }

  std::string trials_key(const Pool& pool) {
    Options options;
    declare_trial(options);
    return run_key(fmt::format("{} {} {}", fingerprint(pool), curve_.seed, job_text("", options)));
  }

  void settle_options(std::uint64_t seed, const Results& earlier) {
    curve_.seed = seed;
    if (curve_.classifier.cuts_from_whole_table && curve_.classifier.name != "naive-bayes") {
      throw UsageError("--discretize whole: only naive-bayes cuts its features");
    }
    // These ask about test rows that stay the same at every size.
    const std::string needs_test = curve_.grow + rows_.reading.order_by + rows_.reading.group_by;
    if (!needs_test.empty() && !rows_.has_test()) rows_.holdout = "30%";

    if (extend_.empty()) return;
    if (!earlier.curve) throw Error(fmt::format("--extend {}: it holds no trials", extend_));
    if (!repeats_given_) curve_.repeats = static_cast<int>(earlier.curve->repeats());
    if (curve_.sizes.empty()) curve_.sizes.push_back(std::to_string(earlier.curve->sizes.front()));
  }

  void extend(Context& context, Curve& curve, const Curve& old, const std::string& old_job) {
    if (old.trials_key != curve.trials_key) {
      throw Error(
          fmt::format("--extend {}: it was measured on other data or with other options:\n{}",
                      extend_, old_job));
    }
    const std::size_t planned_sizes = curve.sizes.size();
    adopt_trials(curve, old);
    context.monitor.note(
        fmt::format("keeping the {} trials of {}", count_measured_trials(curve), extend_));

    // The archive's job must repeat the whole curve without the older archive.
    if (curve.sizes.size() > planned_sizes) {
      curve_.sizes.clear();
      for (const std::int64_t size : curve.sizes) curve_.sizes.push_back(std::to_string(size));
    }
    curve_.repeats = static_cast<int>(curve.repeats());
    if (curve_.repeats != CurveOptions().repeats) repeats_given_ = true;
    context.job = job_text(about().name, all_options(context.common));
  }

  /// Measures what neither the curve nor a checkpoint has. Returns false if it was stopped.
  bool measure(const Context& context, Resumable& resumable, const Pool& pool, Curve& curve) const {
    const Results saved =
        resumable.resume(fmt::format("{} {} {}", curve.trials_key, curve.sizes, curve.repeats()));
    if (saved.curve && saved.curve->trials_key == curve.trials_key) {
      adopt_trials(curve, *saved.curve);
      context.monitor.note(
          fmt::format("resuming from {}, with {} done", saved.path, trials_done(curve)));
    }

    double last_saved = seconds_now();
    const auto save = [&] {
      if (resumable.keeps_checkpoints()) resumable.save({.curve = curve});
      last_saved = seconds_now();
    };
    const auto measured = [&](double done) {
      context.monitor.progress("trials", done);
      if (seconds_now() - last_saved >= checkpoint_seconds_) save();
    };
    const auto should_stop = [&] { return resumable.should_stop(); };
    if (measure_curve(context.comm, pool, curve_, curve, {measured, should_stop})) return true;

    save();
    context.monitor.note(
        fmt::format("stopped with {} saved; the same command resumes", trials_done(curve)));
    return false;
  }

  void conclude(const Pool& pool, Curve curve, Results& results) const {
    results.protocol = {.holdout = rows_.holdout,
                        .order_by = rows_.reading.order_by,
                        .group_by = rows_.reading.group_by,
                        .sampling = curve_.sampling,
                        .rebalance = curve_.rebalance,
                        .cuts_from_whole_table = curve_.classifier.cuts_from_whole_table};
    results.analysis = analyse(curve_points(curve, metric_), fit_);
    Overlap overlap = sample_overlap(pool.table, curve, curve_.seed);
    if (!overlap.classes.empty()) results.overlap = std::move(overlap);
    results.curve = std::move(curve);
  }

  TestRowOptions rows_;
  CurveOptions curve_;
  bool repeats_given_ = false;
  Metric metric_;
  FitOptions fit_;
  std::string extend_;
  double checkpoint_seconds_ = 30;
};

}  // namespace

std::unique_ptr<Command> curve_command() {
  return std::make_unique<CurveCommand>();
}

}  // namespace leanset::cli
