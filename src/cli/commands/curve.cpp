#include "leanset/curve.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "cli/method_options.hpp"
#include "curve/plan.hpp"

namespace leanset::cli {
namespace {

class CurveCommand : public Command {
 public:
  About about() const override {
    return {.name = "curve",
            .summary = "measure a learning curve for each class, fit it and forecast",
            .example = "leanset curve flows.csv --target macro=0.8 -o curve.h5"};
  }
  Traits traits() const override { return {.resumable = true, .draws_curves = true}; }

  void declare(Options& options) override {
    declare_training_and_test(options, input_, options_.reading, options_.test);
    options.add("--sizes SIZES", &options_.sizes, "training sizes, in rows or percent",
                {.if_absent = "geometric, up to 80%; picked: up to 4600"});
    options.add(
        "--repeats N", &options_.repeats, "trials at each size",
        {.if_absent = fmt::format("by size; with --sizes: {}; picked: {}",
                                  CurveOptions::default_repeats, CurveOptions::default_replays)});
    options.add("--repeats-by-size", &options_.repeats_by_size,
                "with --sizes: from 16 trials at a small size to 3 at a large one");
    options.add(
        "--pool-rows N", &options_.pool_rows,
        "measure larger data on a random sample of so many rows",
        {.if_absent = fmt::format("{}, or what --sizes needs", CurveOptions::default_pool_rows)});
    options.add("--duplicates HOW", choice(&options_.duplicates, duplicates_names),
                "identical rows count once, or as they stand");
    declare_classifier(options, classifier_);
    options.add("--discretize FROM",
                choice(&classifier_.options.naive_bayes.cuts_from_whole_table, cut_source_names),
                "naive-bayes: the rows that its cuts are learnt from");
    options.add("--sampling HOW", choice(&options_.sampling, sampling_names),
                "how a sample is drawn; picked replays `pick` beside random labelling");
    options.add("--rebalance HOW", choice(&options_.rebalance, rebalance_names),
                "even out a sample's classes");
    options.add("--grow CLASS", &options_.grow, "vary this class's rows, and hold the others'");
    declare_forecast(options, options_.forecast);
    options.add("--extend OLD.h5", &extend_, "add sizes or repeats to this archive's trials",
                {.file = File::read_or_updated, .in_job = false});
    options.add("--checkpoint-every SECONDS", &checkpoint_seconds_,
                "the least time between saves of finished work beside the archive",
                {.in_job = false, .if_absent = "about 1"});
  }

  /// The job must repeat the whole curve without the older archive.
  void complete_options() override {
    if (extend_.empty()) return;
    const Curve* earlier = options_.extend.emplace(load(extend_)).find<Curve>();
    if (earlier) cover_trials(*earlier, options_);
  }

  std::optional<Results> run(const CommonOptions& common) override {
    options_.learner = classifier_.learner();
    options_.seed = common.seed;
    Context context = common.context;
    context.checkpoint_seconds = checkpoint_seconds_;
    return curve(input_, options_, context);
  }

 private:
  Input input_;
  CurveOptions options_;
  Classifier classifier_{options_.learner};
  std::string extend_;
  std::optional<double> checkpoint_seconds_;
};

}  // namespace

std::unique_ptr<Command> curve_command() {
  return std::make_unique<CurveCommand>();
}

}  // namespace leanset::cli
