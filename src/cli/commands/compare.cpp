#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

#include "cli/commands.hpp"
#include "cli/method_options.hpp"
#include "cli/publish.hpp"
#include "cli/resumable.hpp"
#include "cli/test_rows.hpp"
#include "leanset/base/amount.hpp"
#include "leanset/base/error.hpp"
#include "leanset/reduce/compare.hpp"
#include "leanset/table/fingerprint.hpp"

namespace leanset::cli {
namespace {

Comparison resume(const Context& context, Resumable& resumable, const Results& read,
                  const ComparedRows& rows) {
  if (!resumable.keeps_checkpoints() || !read.data) return {};
  const Results saved =
      resumable.resume(fmt::format("{} {} {}", context.job, read.data->input_checksums,
                                   fingerprint(rows.test, fingerprint(rows.training, 0))));
  if (!saved.comparison) return {};
  context.monitor.note(fmt::format("resuming from {}, after '{}'", saved.path,
                                   saved.comparison->configurations.back().name));
  return *saved.comparison;
}

class CompareCommand : public Command {
 public:
  About about() const override {
    return {.name = "compare",
            .summary = "set HDR beside its rival, a random sample and no reduction",
            .example = "leanset compare flows.csv --holdout 30% -k 5,10,25 -o comparison.h5"};
  }

  void declare(Options& options) override {
    declare_test_rows(options, rows_);
    declare_ranking(options, compare_.ranking);
    options.add("-k LIST", &compare_.bins, "HDR's bins for a numeric feature", {.at_least = 1});
    declare_hdr(options, compare_.hdr, nullptr);
    options.add("--volumes SIZES", &volumes_, "time the reductions on these parts of the rows");
    declare_classifiers(options, classifiers_);
  }

  ExitStatus run(Context& context) override {
    require_test_rows(rows_);
    const Communicator& comm = context.comm;
    Monitor& monitor = context.monitor;
    Resumable resumable(context);

    Results results;
    TrainingAndTest read = read_training_and_test(context, rows_, results);
    settle_options(context.common.seed, comm.sum(read.training.table.rows()));
    const ComparedRows rows = monitor.time(comm, "distinct", [&] {
      return prepare_comparison(comm, std::move(read.training),
                                std::move(read.test).value_or(Shard{}));
    });

    Comparison comparison = resume(context, resumable, results, rows);
    const auto save_and_go_on = [&] {
      resumable.save({.comparison = comparison});
      return comm.sum(resumable.should_stop()) == 0;
    };
    const auto measure = [&] {
      return compare(comm, rows, compare_, comparison, save_and_go_on, monitor);
    };
    if (!monitor.time(comm, "comparison", measure)) {
      monitor.note("stopped with the finished configurations saved; the same command resumes");
      return exit_resumable;
    }

    if (comm.is_root()) results.comparison = std::move(comparison);
    publish(context, std::move(results));
    resumable.finish();
    return exit_done;
  }

 private:
  void settle_options(std::uint64_t seed, std::int64_t training_rows) {
    const std::set<int> bins(compare_.bins.begin(), compare_.bins.end());
    compare_.bins.assign(bins.begin(), bins.end());
    compare_.classifiers = classifiers_.each();
    compare_.seed = compare_.ranking.seed = compare_.hdr.thinning.seed = seed;
    compare_.volumes = parse_amounts(volumes_, training_rows, "--volumes");
    for (const std::int64_t volume : compare_.volumes) {
      if (volume >= 1 && volume <= training_rows) continue;
      throw UsageError(fmt::format("--volumes {}: must be from 1 to the {} training rows", volume,
                                   training_rows));
    }
  }

  TestRowOptions rows_;
  CompareOptions compare_;
  std::vector<std::string> volumes_;
  ClassifierList classifiers_{.names = {"knn", "svm"}};
};

}  // namespace

std::unique_ptr<Command> compare_command() {
  return std::make_unique<CompareCommand>();
}

}  // namespace leanset::cli
