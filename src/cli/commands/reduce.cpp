#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "cli/method_options.hpp"
#include "cli/publish.hpp"
#include "cli/test_rows.hpp"
#include "leanset/base/error.hpp"
#include "leanset/io/write.hpp"
#include "leanset/table/distinct.hpp"

namespace leanset::cli {
namespace {

class ReduceCommand : public Command {
 public:
  About about() const override {
    return {.name = "reduce",
            .summary = "select features, bin them and merge equal rows, and measure what it cost",
            .example = "leanset reduce flows.csv --holdout 30% -o reduction.h5 --export small.csv"};
  }

  void declare(Options& options) override {
    declare_test_rows(options, rows_);
    declare_ranking(options, ranking_);
    options.add("-k N", &hdr_.bins, "the most bins for a numeric feature",
                {.at_least = 1, .given = &given_.bins});
    declare_hdr(options, hdr_, &given_.scale);
    options.add("--originals", &hdr_.originals,
                "keep one original row for each set of merged rows");
    options.add("--condense", &hdr_.thinning.condense, "then keep only the rows that 1-NN needs");
    options.add("--min-per-class N", &hdr_.thinning.min_per_class,
                "the fewest rows that --condense or --auto leaves a class",
                {.at_least = 1, .given = &given_.min_per_class});
    options.add("--auto", &auto_,
                "search for the smallest reduction that suits the first classifier");
    options.add("--max-loss LOSS", &search_.max_loss,
                "--auto: how far accuracy and macro-F may fall",
                {.at_least = 0, .given = &given_.max_loss});
    options.add("--max-rows N", &search_.max_rows,
                "--auto: find the best reduction of at most N rows instead", {.at_least = 1});
    declare_export(options, export_, Export::optional);
    declare_classifiers(options, classifiers_);
  }

  ExitStatus run(Context& context) override {
    const Communicator& comm = context.comm;
    Monitor& monitor = context.monitor;
    const CommonOptions& common = context.common;
    check_options();
    if (!export_.empty() && comm.is_root()) check_export(export_, common.overwrite);
    ranking_.seed = hdr_.thinning.seed = common.seed;

    Results results;
    TrainingAndTest rows = read_training_and_test(context, rows_, results);
    const Shard distinct = monitor.time(
        comm, "distinct", [&] { return distinct_rows(comm, std::exchange(rows.training, {})); });
    const Ranking& ranking =
        results.ranking.emplace(rank_features(comm, distinct, ranking_, monitor));
    const Reduction reduction = auto_ ? search(context, distinct, ranking, results)
                                      : hdr(comm, distinct, ranking, hdr_, monitor);

    results.reduction = {reduction.options, reduction.features,
                         count_class_rows(comm, distinct, reduction.rows)};
    if (!common.archive.empty()) results.reduction->rows = reduced_rows(comm, reduction);
    if (rows.test) {
      Assessment cost =
          assess(comm, distinct, reduction, *rows.test, classifiers_.each(), common.seed, monitor);
      results.evaluations = std::move(cost.reduced);
      results.baseline = std::move(cost.baseline);
      results.random_sample = std::move(cost.random_sample);
    }
    if (!export_.empty()) {
      const WriteOptions writing{.overwrite = common.overwrite, .weights = hdr_.weights};
      monitor.time(comm, "export", [&] { write_table(comm, reduction.rows, export_, writing); });
    }
    publish(context, std::move(results));
    return exit_done;
  }

 private:
  void check_options() const {
    if (!auto_ && (given_.max_loss || search_.max_rows)) {
      throw UsageError(std::string(given_.max_loss ? "--max-loss" : "--max-rows") +
                       " needs --auto");
    }
    if (given_.max_loss && search_.max_rows) {
      throw UsageError("give --max-loss or --max-rows, not both");
    }
    if (search_.max_loss >= 1) {
      throw UsageError("--max-loss must be below 1: half a percent is 0.005");
    }
    if (given_.min_per_class && !auto_ && !hdr_.thinning.condense) {
      throw UsageError("--min-per-class needs --condense or --auto");
    }
  }

  /// What the user has set is not searched for.
  Reduction search(Context& context, const Shard& distinct, const Ranking& ranking,
                   Results& results) {
    search_.classifier = classifiers_.each().front();
    search_.start = hdr_;
    search_.search_bins = !given_.bins;
    search_.search_scale = !given_.scale;
    auto found = reduce_automatically(context.comm, distinct, ranking, search_, context.monitor);
    results.search = std::move(found.search);
    return std::move(found.reduction);
  }

  TestRowOptions rows_;
  RankingOptions ranking_;
  HdrOptions hdr_;
  bool auto_ = false;
  SearchOptions search_;
  std::string export_;
  ClassifierList classifiers_{.names = {search_.classifier.name}};
  struct {
    bool bins = false;
    bool scale = false;
    bool min_per_class = false;
    bool max_loss = false;
  } given_;
};

}  // namespace

std::unique_ptr<Command> reduce_command() {
  return std::make_unique<ReduceCommand>();
}

}  // namespace leanset::cli
