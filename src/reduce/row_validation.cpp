#include "reduce/row_validation.hpp"

#include <span>
#include <utility>

#include "base/random.hpp"
#include "choose/round.hpp"
#include "classify/operating_point.hpp"
#include "classify/scores.hpp"
#include "parallel/host_memory.hpp"
#include "reduce/row_folds.hpp"

namespace leanset {
namespace {

constexpr std::int64_t most_validation_rows = 1'000'000;

/// Adds a value for each of a fold's validation rows, of which this rank has its own.
template <class T>
void append(const Communicator& comm, const std::vector<Run>& runs, std::span<const T> own,
            std::vector<T>& all) {
  const Array<T> values = assemble(comm, runs, own);
  all.insert(all.end(), values.begin(), values.end());
}

}  // namespace

Table whole_sample(const Communicator& comm, const Shard& distinct,
                   const RowSearchOptions& options) {
  const std::int64_t most_rows = options.most_cells / std::ssize(distinct.table.features);
  return replicate(comm, bounded_sample(comm, distinct, most_rows, options.seed));
}

RowValidation::RowValidation(const Communicator& comm, const Table& input,
                             const std::vector<Split>& folds, const RowSearchOptions& options)
    : comm_(comm), promise_(options.promise) {
  std::vector<ClassId> labels;
  std::vector<Weight> weights;
  std::vector<TrainingTask> all_rows_tasks;
  for (const Split& fold : folds) {
    const std::uint64_t seed = Random(options.seed, growths.size()).bits();
    const Table whole = whole_sample(comm, fold.training, options);
    growths.emplace_back(comm, input, fold.training.table, whole, options.learner, seed);
    const Shard test = bounded_sample(comm, fold.test, most_validation_rows, seed);
    tests_.push_back({options.learner->prepare(Communicator(), test.table), test.runs});
    append(comm, test.runs, test.table.labels.span(), labels);
    append<Weight>(comm, test.runs, all_rows(test.table).weights, weights);
    all_rows_tasks.push_back({whole, seed});
  }
  const auto models = train_on_all_ranks(comm, *options.learner, all_rows_tasks);
  for (std::size_t fold = 0; fold < folds.size(); ++fold)
    predict(*models[fold], tests_[fold], of_all_rows_);
  const Table& first = folds.front().test.table;
  pooled_ = {.classes = first.classes,
             .has_normal_class = first.has_normal_class,
             .labels = std::move(labels),
             .weights = std::move(weights),
             .further_normal_classes = first.further_normal_classes};
}

std::vector<Loss> RowValidation::losses() {
  RowGrowth::train_together(growths);
  Predictions of_reduced;
  for (std::size_t fold = 0; fold < tests_.size(); ++fold)
    predict(growths[fold].model(), tests_[fold], of_reduced);
  return measure_losses(pooled_, of_all_rows_, of_reduced, promise_);
}

void RowValidation::predict(const Model& model, const TestShard& test, Predictions& all) const {
  const Table& table = test.prepared->table();
  Predictions own;
  score_roughly(model, *test.prepared, all_rows(table).rows,
                [&](Row, std::span<const double> scores) {
                  own.classes.push_back(first_highest(scores));
                  own.attack_scores.push_back(attack_score(scores, table.normal_classes()));
                });
  append<ClassId>(comm_, test.runs, own.classes, all.classes);
  if (table.has_normal_class)
    append<double>(comm_, test.runs, own.attack_scores, all.attack_scores);
}

}  // namespace leanset
