#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "cli/method_options.hpp"
#include "leanset/unlabelled.hpp"

namespace leanset::cli {
namespace {

class PickCommand : public Command {
 public:
  About about() const override {
    return {.name = "pick",
            .summary = "choose the rows to label next",
            .example = "leanset pick labelled.csv --from pool.csv -n 100 --export batch.csv"};
  }

  void declare(Options& options) override {
    // The first batch needs no DATA, so here it is not required.
    Options data;
    declare_data(data, labelled_, options_.reading);
    for (Option option : data) {
      option.rules.required = false;
      options.add(option.value_name.empty() ? option.names : option.names + ' ' + option.value_name,
                  option.target, option.help, option.rules);
    }
    options.add("--from POOL", &options_.pool,
                "files of rows to choose from, up to the next option",
                {.file = File::read, .if_absent = "DATA's unlabelled rows"});
    options.add("-n N", &options_.count, "the rows in the batch");
    options.add("--random SHARE", &options_.random_share,
                "the share of the batch to draw at random, for testing; it may be 0");
    options.add("--export FILE", &options_.export_path,
                "write the batch as .csv, .csv.gz or .parquet; - is standard output",
                {.file = File::written_or_piped});
    declare_classifier(options, classifier_);
  }

  std::optional<Results> run(const CommonOptions& common) override {
    options_.learner = classifier_.learner();
    options_.seed = common.seed;
    Results results = pick(labelled_, options_, common.context);
    if (options_.export_path.empty() && !common.returns_rows && common.context.note) {
      common.context.note("the batch is written only if --export names a file for it");
    }
    return results;
  }

 private:
  Input labelled_;
  PickOptions options_;
  Classifier classifier_{options_.learner};
};

}  // namespace

std::unique_ptr<Command> pick_command() {
  return std::make_unique<PickCommand>();
}

}  // namespace leanset::cli
