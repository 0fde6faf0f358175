#include "classify/evaluation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "base/assert.hpp"
#include "base/joined.hpp"
#include "base/option_name.hpp"
#include "base/printable.hpp"
#include "classify/operating_point.hpp"
#include "classify/scores.hpp"
#include "parallel/attempt.hpp"
#include "parallel/map.hpp"
#include "parallel/monitor.hpp"
#include "table/distinct.hpp"
#include "table/split.hpp"

namespace leanset {
namespace {

/// For each test row, whether no training row has the same features.
std::vector<std::uint8_t> find_novel_rows(const Communicator& comm, const Table& training,
                                          const Table& test) {
  if (comm.size() == 1) return novel_rows(training, test);
  return joined(comm.all_gather(novel_rows(training, shard_of(comm, test).table)));
}

Evaluation tally(std::string name, const Table& training, const Table& test,
                 std::span<const std::uint8_t> is_novel, const Predictions& predictions) {
  const std::size_t classes = test.classes.size();
  Evaluation evaluation{.classifier = std::move(name),
                        .classes = test.classes,
                        .has_normal_class = training.has_normal_class,
                        .training_counts = class_weights(training),
                        .confusion = Grid<Weight>({classes, classes}),
                        .novel_confusion = Grid<Weight>({classes, classes}),
                        .training_seconds = predictions.training_seconds,
                        .classification_seconds = predictions.classification_seconds,
                        .further_normal_classes = training.further_normal_classes};
  evaluation.training_counts.resize(classes);
  for (std::size_t row = 0; row < test.rows(); ++row) {
    const ClassId actual = test.labels[row];
    const ClassId predicted = predictions.classes[row];
    evaluation.confusion(actual, predicted) += test.weight(row);
    if (is_novel[row]) evaluation.novel_confusion(actual, predicted) += test.weight(row);
  }
  return evaluation;
}

/// Shares the `rows` rows that the predictor is bound to among the ranks.
Predictions predict_all(const Communicator& comm, const Predictor& predictor, std::size_t rows,
                        AttackScores scores, std::size_t normal_classes) {
  // Batches are long enough for a model to sort its queries, and many enough to balance the ranks.
  const std::size_t batch_rows = std::clamp<std::size_t>(rows / (8 * comm.size()), 64, 1 << 15);
  const std::size_t batches = (rows + batch_rows - 1) / batch_rows;
  const auto predict_batch = [&](std::size_t batch) {
    const std::size_t first = batch * batch_rows;
    std::vector<Row> queries(std::min(batch_rows, rows - first));
    std::iota(queries.begin(), queries.end(), first);
    return predict_rows(predictor, queries, scores, normal_classes);
  };
  Predictions all;
  for (const Predictions& batch : parallel_map(comm, batches, predict_batch)) {
    all.classes.insert(all.classes.end(), batch.classes.begin(), batch.classes.end());
    all.attack_scores.insert(all.attack_scores.end(), batch.attack_scores.begin(),
                             batch.attack_scores.end());
  }
  LEANSET_ASSERT(all.classes.size() == rows);
  return all;
}

}  // namespace

Predictions predict_rows(const Predictor& predictor, std::span<const Row> rows, AttackScores scores,
                         std::size_t normal_classes) {
  if (scores == AttackScores::skipped) return {.classes = predictor.predict(rows)};
  const Grid<double> by_class = predictor.scores(rows);
  Predictions predictions;
  std::vector<Row> tied_rows;
  std::vector<std::size_t> tied_places;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::span<const double> own = by_class.slice(at);
    const ClassId highest = predictions.classes.emplace_back(first_highest(own));
    predictions.attack_scores.push_back(attack_score(own, normal_classes));
    if (std::ranges::count(own, own[highest]) == 1) continue;
    tied_rows.push_back(rows[at]);
    tied_places.push_back(at);
  }
  // A model may break ties by more than its scores show.
  if (tied_rows.empty()) return predictions;
  const std::vector<ClassId> untied = predictor.predict(tied_rows);
  for (std::size_t at = 0; at < untied.size(); ++at)
    predictions.classes[tied_places[at]] = untied[at];
  return predictions;
}

Predictions train_and_predict(const Communicator& comm, Table training, Table test,
                              const Learner& learner, std::uint64_t seed, AttackScores scores) {
  if (comm.size() > 1 && !learner.abilities().shares_work) {
    Predictions once;
    if (comm.is_root())
      once = train_and_predict({}, std::move(training), std::move(test), learner, seed, scores);
    once.classes = comm.broadcast(once.classes);
    once.attack_scores = comm.broadcast(once.attack_scores);
    return once;
  }
  forget_unseen_values(Communicator(), training, test);
  const double start = seconds_now();
  const auto model = learner.train(comm, learner.prepare(comm, training), all_rows(training), seed);
  const auto prepared_test = learner.prepare(comm, test);
  const auto predictor = model->bind(comm, *prepared_test);
  const double trained = seconds_now();
  Predictions predictions =
      predict_all(comm, *predictor, test.rows(), scores, training.normal_classes());
  LEANSET_ASSERT(test.rows() == 0 ||
                 std::ranges::max(predictions.classes) < training.classes.size());
  predictions.training_seconds = trained - start;
  predictions.classification_seconds = seconds_now() - trained;
  return predictions;
}

Evaluations evaluate_each(const Communicator& comm, const Table& training, const Table& test,
                          std::span<const LearnerPtr> learners, std::uint64_t seed,
                          std::optional<double> fpr, Predictions* first,
                          LearnerFailures* failures) {
  const std::vector<std::string> names = distinct_names(learners);
  const std::vector<std::uint8_t> is_novel = find_novel_rows(comm, training, test);
  Evaluations evaluations;
  std::vector<std::string> causes;
  for (std::size_t at = 0; at < learners.size(); ++at) {
    Predictions predictions;
    const auto test_learner = [&] {
      predictions = train_and_predict(comm, training, test, *learners[at], seed,
                                      fpr ? AttackScores::wanted : AttackScores::skipped);
    };
    if (failures == nullptr || learners.size() == 1) {
      test_learner();
    } else if (const std::optional<std::string> cause = attempt(comm, test_learner)) {
      const LearnerFailure failure{names[at], *cause};
      if (std::ranges::count(*failures, failure) == 0) failures->push_back(failure);
      causes.push_back(*cause);
      continue;
    }
    if (first && at == 0) *first = predictions;
    if (!comm.is_root()) continue;
    Evaluation& evaluation =
        evaluations.emplace_back(tally(names[at], training, test, is_novel, predictions));
    if (fpr) evaluation.operating_point = operating_point(test, predictions.attack_scores, *fpr);
  }
  if (causes.size() == learners.size()) {
    throw Error(fmt::format("every classifier failed: {}", fmt::join(causes, "; ")));
  }
  return evaluations;
}

std::vector<std::string> distinct_names(std::span<const LearnerPtr> learners) {
  std::vector<std::string> names;
  for (const LearnerPtr& learner : learners) {
    const std::string name = learner->identity().name;
    if (name.empty() || name.front() == '.' || name.find('/') != std::string::npos ||
        printable(name) != name) {
      throw UsageError(fmt::format(
          "{} '{}': a learner needs a printable name, with no slash and no dot at its start",
          option_name("classifier"), printable(name)));
    }
    std::string distinct = name;
    for (int number = 2; std::ranges::count(names, distinct) > 0; ++number) {
      distinct = fmt::format("{} ({})", name, number);
    }
    names.push_back(std::move(distinct));
  }
  return names;
}

}  // namespace leanset
