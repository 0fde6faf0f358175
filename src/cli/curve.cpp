#include "leanset/archive/curve.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/fit_options.hpp"
#include "cli/job_file.hpp"
#include "cli/resumable_curve.hpp"
#include "cli/shared_options.hpp"
#include "cli/test_rows.hpp"
#include "leanset/archive/file.hpp"
#include "leanset/archive/overlap.hpp"
#include "leanset/archive/protocol.hpp"
#include "leanset/archive/run.hpp"
#include "leanset/base/error.hpp"
#include "leanset/parallel/session.hpp"

namespace leanset::cli {
namespace {

class MeasureCurve : public Command {
 public:
  About about() const override {
    return {"curve", "measure a learning curve for each class, fit it and forecast",
            "leanset curve flows.csv --target macro=0.8 -o curve.h5"};
  }

  void declare(Options& options) override {
    declare_test_rows(options, rows_);
    options.insert(options.end(),
                   {{"--sizes", "SIZES", "training sizes, in rows or percent (default: 1%:50%:1%)",
                     &curve_.sizes},
                    {"--repeats", "N", "trials at each size (default: 10)", &repeats_, {}, 1}});
    declare_trial(options);
    fitting_.declare(options);
    options.push_back({.names = "--extend",
                       .value_name = "OLD.h5",
                       .help = "add sizes or repeats to this archive's trials",
                       .target = &extend_,
                       .is_path = true,
                       .in_job = false});
    declare_checkpoints(options, checkpoint_seconds_);
  }

  int run(Context& context) override {
    const Communicator& comm = context.comm;
    ResumableCurve resumable(context, checkpoint_seconds_);
    const std::optional<Group> earlier =
        extend_.empty() ? std::nullopt : std::optional(load_archive(extend_));
    settle_options(context, earlier);

    TrainingAndTest rows = read_training_and_test(context, rows_);
    const Pool pool = context.monitor.time(comm, "distinct", [&] {
      return make_pool(comm, std::move(rows.training), std::move(rows.test));
    });
    Curve curve = plan_curve(pool, curve_);
    curve.trials_key = trials_key(pool);
    if (earlier) extend(context, curve, *earlier);
    fitting_.check(curve);

    const auto measure = [&] { return resumable.measure(pool, curve_, curve); };
    if (!context.monitor.time(comm, "trials", measure)) return exit_resumable;

    Group results;
    store_data(results, rows);
    store(results, Protocol{.holdout = rows_.holdout,
                            .order_by = rows_.reading.order_by,
                            .group_by = rows_.reading.group_by,
                            .sampling = sampling_,
                            .rebalance = rebalance_,
                            .discretize = discretize_});
    context.monitor.time(comm, "fit", [&] {
      if (!comm.is_root()) return;
      fitting_.store_results(results, curve);
      store(results, sample_overlap(pool.table, curve, curve_.seed));
    });
    publish(context, std::move(results));
    resumable.finish();
    return exit_done;
  }

 private:
  /// The options that decide what a trial of a given size and repeat measures.
  void declare_trial(Options& options) {
    declare_classifier(options, curve_.classifier);
    options.insert(
        options.end(),
        {{"--discretize",
          "FROM",
          "naive-bayes: the rows that its cuts are learnt from",
          &discretize_,
          {"sample", "whole"}},
         {"--sampling", "HOW", "how a sample is drawn", &sampling_, {"random", "stratified"}},
         {"--rebalance",
          "HOW",
          "even out a sample's classes",
          &rebalance_,
          {"none", "over", "under"}},
         {"--grow", "CLASS", "vary this class's rows, and hold the others'", &curve_.grow}});
  }

  void settle_options(const Context& context, const std::optional<Group>& earlier) {
    curve_.seed = context.common.seed;
    curve_.repeats = repeats_.value_or(curve_.repeats);
    curve_.sampling = sampling_ == "random" ? Sampling::random : Sampling::stratified;
    curve_.rebalance = rebalance_ == "over"    ? Rebalance::over
                       : rebalance_ == "under" ? Rebalance::under
                                               : Rebalance::none;
    curve_.classifier.cuts_from_whole_table = discretize_ == "whole";
    if (discretize_ == "whole" && curve_.classifier.name != "naive-bayes") {
      throw UsageError("--discretize whole: only naive-bayes cuts its features");
    }
    // These ask about test rows that stay the same at every size.
    const std::string needs_test = curve_.grow + rows_.reading.order_by + rows_.reading.group_by;
    if (!needs_test.empty() && !rows_.has_test()) rows_.holdout = "30%";

    if (!earlier) return;
    const Curve old = load<Curve>(*earlier);
    if (!repeats_) curve_.repeats = static_cast<int>(old.repeats());
    if (curve_.sizes.empty()) curve_.sizes.push_back(std::to_string(old.sizes.front()));
  }

  std::string trials_key(const Pool& pool) {
    Options options;
    declare_trial(options);
    return run_key(fmt::format("{} {} {}", fingerprint(pool), curve_.seed, job_text("", options)));
  }

  void extend(Context& context, Curve& curve, const Group& earlier) {
    const Curve old = load<Curve>(earlier);
    if (old.trials_key != curve.trials_key) {
      throw Error(
          fmt::format("--extend {}: it was measured on other data or with other options:\n{}",
                      extend_, load<Provenance>(earlier).job));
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
    if (std::cmp_not_equal(curve.repeats(), repeats_.value_or(CurveOptions().repeats))) {
      repeats_ = static_cast<int>(curve.repeats());
    }
    Options options;
    declare(options);
    declare_common(options, about(), context.common);
    context.job = job_text(about().name, options);
  }

  TestRowOptions rows_;
  CurveOptions curve_;
  std::optional<int> repeats_;
  std::string discretize_ = "sample";
  std::string sampling_ = "random";
  std::string rebalance_ = "none";
  Fitting fitting_;
  std::string extend_;
  double checkpoint_seconds_ = 30;
};

}  // namespace

std::unique_ptr<Command> curve_command() {
  return std::make_unique<MeasureCurve>();
}

}  // namespace leanset::cli
