#include "leanset/reduce/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "cli/commands.hpp"
#include "cli/hdr_options.hpp"
#include "cli/ranking_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/test_rows.hpp"
#include "leanset/archive/checkpoint.hpp"
#include "leanset/archive/comparison.hpp"
#include "leanset/base/amount.hpp"
#include "leanset/base/error.hpp"
#include "leanset/parallel/session.hpp"
#include "leanset/parallel/stop_signal.hpp"
#include "leanset/table/fingerprint.hpp"

namespace leanset::cli {
namespace {

Group as_archive(const Comparison& comparison) {
  Group results;
  store(results, comparison);
  return results;
}

Comparison resume(const std::optional<Checkpoint>& checkpoint, Monitor& monitor) {
  if (!checkpoint) return {};
  const std::optional<Group> saved = checkpoint->load(monitor);
  if (!saved) return {};
  auto comparison = load<Comparison>(*saved);
  monitor.note(fmt::format("resuming from {}, after '{}'", checkpoint->path(),
                           comparison.configurations.back().name));
  return comparison;
}

class Compare : public Command {
 public:
  About about() const override {
    return {"compare", "set HDR beside its rival, a random sample and no reduction",
            "leanset compare flows.csv --holdout 30% -k 5,10,25 -o comparison.h5"};
  }

  void declare(Options& options) override {
    declare_test_rows(options, rows_);
    declare_ranking(options, options_.ranking);
    options.insert(
        options.end(),
        {{"-k", "LIST", "HDR's bins for a numeric feature", &options_.bins, {}, 1},
         scale_option(scale_),
         no_weights_option(no_weights_),
         {"--volumes", "SIZES", "time the reductions on these parts of the rows", &volumes_}});
    declare_classifiers(options, classifiers_);
  }

  int run(Context& context) override {
    require_test_rows(rows_);
    if (options_.bins.empty() || classifiers_.names.empty()) {
      throw UsageError("-k and --classifier each need at least one value");
    }
    const Communicator& comm = context.comm;
    Monitor& monitor = context.monitor;
    // A run with no archive to write has no place for a checkpoint, and a signal simply ends it.
    std::optional<StopSignal> stop;
    if (!context.common.archive.empty()) stop.emplace(context.comm.is_root());

    TrainingAndTest data = read_training_and_test(context, rows_);
    settle_options(context.common.seed, comm.sum(data.training.table.rows()));
    const ComparedRows rows = monitor.time(comm, "distinct", [&] {
      return prepare_comparison(comm, std::move(data.training),
                                std::move(data.test).value_or(Shard{}));
    });
    std::optional<Checkpoint> checkpoint;
    if (stop && comm.is_root()) {
      checkpoint.emplace(context.common.archive,
                         fmt::format("{} {} {}", context.job, data.data.input_checksums,
                                     fingerprint(rows.test, fingerprint(rows.training, 0))));
    }

    Comparison comparison = resume(checkpoint, monitor);
    const auto save_and_go_on = [&] {
      if (checkpoint) checkpoint->save(as_archive(comparison));
      return comm.sum(stop && stop->received()) == 0;
    };
    if (!monitor.time(comm, "comparison", [&] {
          return compare(comm, rows, options_, comparison, save_and_go_on, monitor);
        })) {
      monitor.note("stopped with the finished configurations saved; the same command resumes");
      return exit_resumable;
    }

    Group results;
    store_data(results, data);
    if (comm.is_root()) store(results, comparison);
    publish(context, std::move(results));
    if (checkpoint) checkpoint->remove();
    return exit_done;
  }

 private:
  void settle_options(std::uint64_t seed, std::int64_t training_rows) {
    const std::set<int> bins(options_.bins.begin(), options_.bins.end());
    options_.bins.assign(bins.begin(), bins.end());
    if (!scale_.empty()) options_.hdr.scale = scale_named(scale_);
    options_.hdr.weights = !no_weights_;
    options_.classifiers = classifiers_.each();
    options_.seed = options_.ranking.seed = options_.hdr.thinning.seed = seed;
    options_.volumes = parse_amounts(volumes_, training_rows, "--volumes");
    for (const std::int64_t volume : options_.volumes) {
      if (volume >= 1 && volume <= training_rows) continue;
      throw UsageError(fmt::format("--volumes {}: must be from 1 to the {} training rows", volume,
                                   training_rows));
    }
  }

  TestRowOptions rows_;
  CompareOptions options_;
  std::string scale_;
  bool no_weights_ = false;
  std::vector<std::string> volumes_;
  ClassifierList classifiers_{.names = {"knn", "svm"}};
};

}  // namespace

std::unique_ptr<Command> compare_command() {
  return std::make_unique<Compare>();
}

}  // namespace leanset::cli
