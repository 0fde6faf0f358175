#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "cli/method_options.hpp"
#include "leanset/unlabelled.hpp"

namespace leanset::cli {
namespace {

class PredictCommand : public Command {
 public:
  About about() const override {
    return {.name = "predict",
            .summary = "train, and give new rows a class, an attack score and an alert",
            .example = "leanset predict flows.csv --on today.csv --fpr 0.1% --export scored.csv"};
  }

  void declare(Options& options) override {
    declare_data(options, input_, options_.reading);
    options.add("--on NEW", &options_.on,
                "files of rows to score, up to the next option; - is standard input",
                {.required = true, .file = File::read});
    options.add("--fpr SHARE", &options_.fpr,
                "the share of normal rows that may raise an alert, such as 0.1%",
                {.if_absent = "alert on each row whose predicted class is an attack"});
    options.add("--calibrate DATA", &options_.calibrate,
                "set the threshold on the normal or unlabelled rows of these files",
                {.file = File::read});
    options.add("--order-by COL", &options_.reading.order_by,
                "set the threshold on the normal rows that come latest by this column");
    options.add("--group-by COL", &options_.reading.group_by,
                "set the threshold for rows with unseen values of this column");
    options.add("--export FILE", &options_.export_path,
                "write the new rows as .csv, .csv.gz or .parquet; - is standard output",
                {.file = File::written_or_piped});
    declare_classifier(options, classifier_);
  }

  std::optional<Results> run(const CommonOptions& common) override {
    options_.learner = classifier_.learner();
    options_.seed = common.seed;
    options_.keeps_predictions = common.returns_rows;
    return predict(input_, options_, common.context);
  }

 private:
  Input input_;
  PredictOptions options_;
  Classifier classifier_{options_.learner};
};

}  // namespace

std::unique_ptr<Command> predict_command() {
  return std::make_unique<PredictCommand>();
}

}  // namespace leanset::cli
