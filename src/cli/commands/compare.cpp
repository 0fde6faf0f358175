#include "leanset/compare.hpp"
#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "cli/method_options.hpp"

namespace leanset::cli {
namespace {

class CompareCommand : public Command {
 public:
  About about() const override {
    return {.name = "compare",
            .summary = "compare the hybrid data reduction (HDR) with other ways to keep fewer rows",
            .example = "leanset compare flows.csv --holdout 30% -k 5,10,25 -o comparison.h5"};
  }
  Traits traits() const override { return {.resumable = true}; }

  void declare(Options& options) override {
    declare_training_and_test(options, input_, options_.reading, options_.test);
    declare_queries(options, options_.queries);
    options.add("-k LIST", &options_.bins, "the numbers of bins that HDR is tried with");
    declare_hdr(options, choice(&options_.scale, scale_names), options_.weights);
    options.add("--volumes SIZES", &options_.volumes,
                "time the reductions on these parts of the rows");
    declare_classifiers(options, classifiers_);
  }

  std::optional<Results> run(const CommonOptions& common) override {
    options_.learners = classifiers_.learners();
    options_.seed = common.seed;
    return compare(input_, options_, common.context);
  }

 private:
  Input input_;
  CompareOptions options_;
  ClassifierList classifiers_{options_.learners};
};

}  // namespace

std::unique_ptr<Command> compare_command() {
  return std::make_unique<CompareCommand>();
}

}  // namespace leanset::cli
