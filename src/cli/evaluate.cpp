#include "leanset/archive/evaluation.hpp"

#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/test_rows.hpp"
#include "leanset/table/distinct.hpp"

namespace leanset::cli {
namespace {

class Evaluate : public Command {
 public:
  About about() const override {
    return {"evaluate", "train classifiers, and measure them on test rows",
            "leanset evaluate flows.csv --holdout 30% --classifier naive-bayes,forest"};
  }

  void declare(Options& options) override {
    declare_test_rows(options, rows_);
    declare_classifiers(options, classifiers_);
  }

  int run(Context& context) override {
    require_test_rows(rows_);
    const Communicator& comm = context.comm;
    TrainingAndTest rows = read_training_and_test(context, rows_);
    const auto merge_copies = [&](Shard shard) {
      return context.monitor.time(comm, "distinct",
                                  [&] { return whole_distinct_rows(comm, std::move(shard)); });
    };
    const Table training = merge_copies(std::move(rows.training));
    const Table test = merge_copies(std::move(rows.test).value_or(Shard{}));

    Evaluations evaluations;
    for (const ClassifierOptions& classifier : classifiers_.each()) {
      evaluations.each.push_back(context.monitor.time(comm, "evaluation", [&] {
        return evaluate(comm, training, test, classifier, context.common.seed);
      }));
    }
    Group results;
    store_data(results, rows);
    store(results, evaluations);
    publish(context, std::move(results));
    return 0;
  }

 private:
  TestRowOptions rows_;
  ClassifierList classifiers_{.names = {ClassifierOptions().name}};
};

}  // namespace

std::unique_ptr<Command> evaluate_command() {
  return std::make_unique<Evaluate>();
}

}  // namespace leanset::cli
