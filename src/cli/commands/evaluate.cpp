#include "cli/commands.hpp"
#include "cli/method_options.hpp"
#include "cli/publish.hpp"
#include "cli/test_rows.hpp"
#include "leanset/table/distinct.hpp"

namespace leanset::cli {
namespace {

class EvaluateCommand : public Command {
 public:
  About about() const override {
    return {.name = "evaluate",
            .summary = "train classifiers, and measure them on test rows",
            .example = "leanset evaluate flows.csv --holdout 30% --classifier naive-bayes,forest"};
  }

  void declare(Options& options) override {
    declare_test_rows(options, rows_);
    declare_classifiers(options, classifiers_);
  }

  ExitStatus run(Context& context) override {
    require_test_rows(rows_);
    const Communicator& comm = context.comm;
    Results results;
    TrainingAndTest rows = read_training_and_test(context, rows_, results);
    const auto merge_copies = [&](Shard shard) {
      return context.monitor.time(comm, "distinct",
                                  [&] { return whole_distinct_rows(comm, std::move(shard)); });
    };
    const Table training = merge_copies(std::move(rows.training));
    const Table test = merge_copies(std::move(rows.test).value_or(Shard{}));

    for (const ClassifierOptions& classifier : classifiers_.each()) {
      results.evaluations.push_back(context.monitor.time(comm, "evaluation", [&] {
        return evaluate(comm, training, test, classifier, context.common.seed);
      }));
    }
    publish(context, std::move(results));
    return exit_done;
  }

 private:
  TestRowOptions rows_;
  ClassifierList classifiers_{.names = {ClassifierOptions().name}};
};

}  // namespace

std::unique_ptr<Command> evaluate_command() {
  return std::make_unique<EvaluateCommand>();
}

}  // namespace leanset::cli
