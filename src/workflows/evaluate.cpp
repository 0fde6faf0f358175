#include "leanset/evaluate.hpp"

#include <utility>

#include "classify/evaluation.hpp"
#include "table/distinct.hpp"
#include "workflows/rows.hpp"

namespace leanset {

Results evaluate(const Input& input, const EvaluateOptions& options, const Context& context) {
  require_test_rows(options.test);
  require_learners(options.learners);
  return run_job(context, options.seed, [&](Job& job) {
    check_files(job, input, options.reading, options.test.input);
    TrainingAndTest rows = read_training_and_test(job, input, options.reading, options.test);
    const auto merge_copies = [&](Shard shard) {
      return job.time("distinct", [&] { return whole_distinct_rows(job.comm, std::move(shard)); });
    };
    const Table training = merge_copies(std::move(rows.training));
    const Table test = merge_copies(std::move(rows.test).value_or(Shard{}));

    Evaluations evaluations;
    for (const LearnerPtr& learner : options.learners) {
      evaluations.push_back(job.time("evaluation", [&] {
        return evaluate(job.comm, training, test, *learner, options.seed);
      }));
    }
    job.results.add(std::move(evaluations));
    finish(job);
  });
}

}  // namespace leanset
