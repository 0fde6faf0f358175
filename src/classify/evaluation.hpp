#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "classify/failures.hpp"
#include "leanset/evaluate.hpp"
#include "leanset/learner.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

// The one way to test a learner on a table. All ranks hold the tables whole, and share the
// work. Pass the training rows as `whole_distinct_rows` leaves them: it is faster, and their
// canonical order makes the results independent of the order of the input.

namespace leanset {

/// Attack scores cost more than classes alone, and mean something only with a normal class.
enum class AttackScores { skipped, wanted };

struct Predictions {
  /// For each test row.
  std::vector<ClassId> classes;
  double training_seconds = 0;
  double classification_seconds = 0;
  /// For each test row, if they were wanted.
  std::vector<double> attack_scores;

  auto fields() {
    return std::tie(classes, training_seconds, classification_seconds, attack_scores);
  }
};

/// Classifies some rows, on the calling thread. The classes do not depend on `scores`.
Predictions predict_rows(const Predictor& predictor, std::span<const Row> rows, AttackScores scores,
                         std::size_t normal_classes = 1);

/// Trains on every training row as if those rows had been read from a file of their own, so a
/// categorical value that none of them has is unknown to the model. Then classifies the test rows.
Predictions train_and_predict(const Communicator& comm, Table training, Table test,
                              const Learner& learner, std::uint64_t seed,
                              AttackScores scores = AttackScores::skipped);

/// Tallies those predictions for each learner, under its distinct name, with an operating point if
/// `fpr` is given. Only the root gets the evaluations, since the matrices of many classes are
/// large. Every rank gets the first learner's predictions in `first`, unless that is null.
/// With `failures`, a learner that fails is added to those and has no evaluation, unless all fail.
Evaluations evaluate_each(const Communicator& comm, const Table& training, const Table& test,
                          std::span<const LearnerPtr> learners, std::uint64_t seed,
                          std::optional<double> fpr = {}, Predictions* first = nullptr,
                          LearnerFailures* failures = nullptr);

/// The learners' names, with a number on any that an earlier one has: "forest", "forest (2)".
/// Throws a UsageError for a name that could not name a group in an archive.
std::vector<std::string> distinct_names(std::span<const LearnerPtr> learners);

}  // namespace leanset
