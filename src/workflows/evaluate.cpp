#include "leanset/evaluate.hpp"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "base/amount.hpp"
#include "base/option_name.hpp"
#include "classify/evaluation.hpp"
#include "roles/classes.hpp"
#include "table/distinct.hpp"
#include "table/normal.hpp"
#include "workflows/failures.hpp"
#include "workflows/rows.hpp"

namespace leanset {
namespace {

void require_normal_rows(const Table& training, const Table& test) {
  if (!training.has_normal_class) throw UsageError(roles::ask_for_normal_class(training.classes));
  if (sum_of_normal(training, class_weights(test)) == 0) {
    throw Error(fmt::format("{} needs normal test rows, and none is of the class '{}'",
                            option_name("fpr"), training.classes.front()));
  }
}

}  // namespace

Results evaluate(const Input& input, const EvaluateOptions& options, const Context& context) {
  require_learners(options.learners);
  std::optional<double> fpr;
  if (!options.fpr.empty()) fpr = parse_share(options.fpr, option_name("fpr"));
  return run_job(context, options.seed, [&](Job& job) {
    check_files(job, input, options.reading, options.test.input);
    TrainingAndTest rows =
        read_training_and_test(job, input, options.reading, options.test, {}, Testing::required);
    const auto merge_copies = [&](Shard shard) {
      return job.time("distinct", [&] { return whole_distinct_rows(job.comm, std::move(shard)); });
    };
    const Table training = merge_copies(std::move(rows.training));
    const Table test = merge_copies(std::move(rows.test).value_or(Shard{}));
    if (fpr) require_normal_rows(training, test);

    LearnerFailures failures;
    job.results.add(job.time("evaluation", [&] {
      return evaluate_each(job.comm, training, test, options.learners, options.seed, fpr, nullptr,
                           &failures);
    }));
    add_failures(job, std::move(failures));
    finish(job);
  });
}

}  // namespace leanset
