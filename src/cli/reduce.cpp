#include "cli/commands.hpp"
#include "cli/ranking_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/test_rows.hpp"
#include "leanset/archive/ranking.hpp"
#include "leanset/archive/reduction.hpp"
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
         {"--scale",
          "HOW",
          "what is binned; auto, the default, is asinh for heavy tails:",
          &scale_,
          {scale_names.begin(), scale_names.end()}},
         {"--originals", "", "keep one original row for each set of merged rows", &originals_},
         {"--no-weights", "", "forget how many rows were merged, as the paper does",
          &no_weights_}});
    declare_export(options, export_);
    declare_classifiers(options, classifiers_);
  }

  int run(Context& context) override {
    const Communicator& comm = context.comm;
    Monitor& monitor = context.monitor;
    const CommonOptions& common = context.common;
    const HdrOptions options = hdr_options(common.seed);
    if (!export_.empty() && comm.is_root()) check_export(export_, common.overwrite);

    TrainingAndTest rows = read_training_and_test(context, rows_);
    const Shard distinct = monitor.time(
        comm, "distinct", [&] { return distinct_rows(comm, std::exchange(rows.training, {})); });
    ranking_.seed = common.seed;
    const Ranking ranking = rank_features(comm, distinct, ranking_, monitor);
    Group results;
    const Reduction reduction = hdr(comm, distinct, ranking, options, monitor);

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
      const WriteOptions writing{.overwrite = common.overwrite, .weights = options.weights};
      monitor.time(comm, "export", [&] { write_table(comm, reduction.rows, export_, writing); });
    }
    publish(context, std::move(results));
    return 0;
  }

 private:
  HdrOptions hdr_options(std::uint64_t seed) const {
    HdrOptions options{.originals = originals_, .weights = !no_weights_};
    options.bins = bins_.value_or(options.bins);
    if (!scale_.empty()) options.scale = scale_named(scale_);
    options.thinning.seed = seed;
    return options;
  }

  TestRowOptions rows_;
  RankingOptions ranking_;
  std::optional<int> bins_;
  std::string scale_;
  bool originals_ = false;
  bool no_weights_ = false;
  std::string export_;
  ClassifierList classifiers_{.names = {"knn"}};
};

}  // namespace

std::unique_ptr<Command> reduce_command() {
  return std::make_unique<ReduceCommand>();
}

}  // namespace leanset::cli
