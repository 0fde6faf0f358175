#include "cli/commands.hpp"
#include "cli/hdr_options.hpp"
#include "cli/ranking_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/test_rows.hpp"
#include "leanset/archive/ranking.hpp"
#include "leanset/archive/reduction.hpp"
#include "leanset/archive/search.hpp"
#include "leanset/base/error.hpp"
#include "leanset/io/write.hpp"
#include "leanset/table/distinct.hpp"

namespace leanset::cli {
namespace {

class ReduceCommand : public Command {
 public:
  About about() const override {
    return {"reduce", "Select features, bin them and merge equal rows, and measure what it cost",
            "leanset reduce flows.csv --holdout 30% -o reduction.h5 --export small.csv"};
  }

  void declare(Options& options) override {
    declare_test_rows(options, rows_);
    declare_ranking(options, ranking_);
    options.insert(
        options.end(),
        {{"-k", "N", "the most bins for a numeric feature (25)", &bins_, {}, 1},
         scale_option(scale_),
         {"--originals", "", "keep one original row for each set of merged rows", &originals_},
         no_weights_option(no_weights_),
         {"--condense", "", "then keep only the rows that 1-NN needs", &condense_},
         {"--min-per-class",
          "N",
          "the fewest rows that --condense or --auto leaves a class",
          &min_per_class_,
          {},
          1},
         {"--auto", "", "search for the smallest reduction that suits the first classifier",
          &auto_},
         {"--max-loss",
          "LOSS",
          "--auto: how far accuracy and macro-F may fall (0.005)",
          &max_loss_,
          {},
          0},
         {"--max-rows",
          "N",
          "--auto: find the best reduction of at most N rows instead",
          &max_rows_,
          {},
          1}});
    declare_export(options, export_);
    declare_classifiers(options, classifiers_);
  }

  int run(Context& context) override {
    const Communicator& comm = context.comm;
    Monitor& monitor = context.monitor;
    const CommonOptions& common = context.common;
    check_options();
    if (!export_.empty() && comm.is_root()) check_export(export_, common.overwrite);

    TrainingAndTest rows = read_training_and_test(context, rows_);
    const Shard distinct = monitor.time(
        comm, "distinct", [&] { return distinct_rows(comm, std::exchange(rows.training, {})); });
    ranking_.seed = common.seed;
    const Ranking ranking = rank_features(comm, distinct, ranking_, monitor);
    Group results;
    const Reduction reduction = reduce(context, distinct, ranking, results);

    store_data(results, rows);
    store(results, ranking);
    store(results, ReductionRecord{reduction.options, reduction.features,
                                   count_class_rows(comm, distinct, reduction.rows)});
    if (!common.archive.empty()) store_reduced_rows(comm, results, reduction);
    if (rows.test) {
      store(results, assess(comm, distinct, reduction, *rows.test, classifiers_.each(), common.seed,
                            monitor));
    }
    if (!export_.empty()) {
      const WriteOptions writing{.overwrite = common.overwrite, .weights = !no_weights_};
      monitor.time(comm, "export", [&] { write_table(comm, reduction.rows, export_, writing); });
    }
    publish(context, std::move(results));
    return 0;
  }

 private:
  void check_options() const {
    if (!auto_ && (max_loss_ || max_rows_)) {
      throw UsageError(std::string(max_loss_ ? "--max-loss" : "--max-rows") + " needs --auto");
    }
    if (max_loss_ && max_rows_) throw UsageError("give --max-loss or --max-rows, not both");
    if (max_loss_ >= 1) throw UsageError("--max-loss must be below 1: half a percent is 0.005");
    if (min_per_class_ && !auto_ && !condense_) {
      throw UsageError("--min-per-class needs --condense or --auto");
    }
    if (classifiers_.names.empty()) throw UsageError("--classifier: the list is empty");
  }

  /// Stores the search, if there is one.
  Reduction reduce(Context& context, const Shard& distinct, const Ranking& ranking,
                   Group& results) const {
    HdrOptions options{.originals = originals_, .weights = !no_weights_};
    options.bins = bins_.value_or(options.bins);
    if (!scale_.empty()) options.scale = scale_named(scale_);
    options.thinning = {.condense = condense_,
                        .min_per_class = min_per_class_.value_or(1),
                        .seed = context.common.seed};
    if (!auto_) return hdr(context.comm, distinct, ranking, options, context.monitor);

    SearchOptions search{.classifier = classifiers_.each().front(),
                         .max_rows = max_rows_,
                         .start = options,
                         .search_bins = !bins_,
                         .search_scale = scale_.empty()};
    search.max_loss = max_loss_.value_or(search.max_loss);
    auto found = reduce_automatically(context.comm, distinct, ranking, search, context.monitor);
    store(results, found.search);
    return std::move(found.reduction);
  }

  TestRowOptions rows_;
  RankingOptions ranking_;
  std::optional<int> bins_;
  std::string scale_;
  bool originals_ = false;
  bool no_weights_ = false;
  bool condense_ = false;
  std::optional<std::int64_t> min_per_class_;
  bool auto_ = false;
  std::optional<double> max_loss_;
  std::optional<std::int64_t> max_rows_;
  std::string export_;
  ClassifierList classifiers_{.names = {"knn"}};
};

}  // namespace

std::unique_ptr<Command> reduce_command() {
  return std::make_unique<ReduceCommand>();
}

}  // namespace leanset::cli
