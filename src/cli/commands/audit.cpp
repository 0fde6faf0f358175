#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "cli/method_options.hpp"
#include "leanset/inspect.hpp"

namespace leanset::cli {
namespace {

class AuditCommand : public Command {
 public:
  AuditCommand() { classifier_.options.forest = AuditOptions::default_forest; }

  About about() const override {
    return {.name = "audit",
            .summary = "find wrong labels, duplicates, leaks and drift, and list the rows",
            .example = "leanset audit flows.csv --test later.csv --export findings.csv"};
  }

  void declare(Options& options) override {
    declare_data(options, input_, options_.reading);
    options.add("--test DATA", &options_.test,
                "files of rows to compare with, labelled or not, up to the next option",
                {.file = File::read});
    options.add("--order-by COL", &options_.reading.order_by,
                "test on rows that come later by this column", {.if_absent = "a time column"});
    options.add("--group-by COL", &options_.reading.group_by,
                "test on rows with unseen values of this column",
                {.if_absent = "the first address"});
    options.add("--export FILE", &options_.export_path,
                "list the rows found as .csv, .csv.gz or .parquet; - is standard output",
                {.file = File::written_or_piped});
    declare_classifier(options, classifier_);
  }

  std::optional<Results> run(const CommonOptions& common) override {
    options_.learner = classifier_.learner();
    options_.seed = common.seed;
    return audit(input_, options_, common.context);
  }

 private:
  Input input_;
  AuditOptions options_;
  Classifier classifier_{options_.learner};
};

}  // namespace

std::unique_ptr<Command> audit_command() {
  return std::make_unique<AuditCommand>();
}

}  // namespace leanset::cli
