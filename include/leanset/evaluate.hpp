#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/context.hpp"
#include "leanset/data.hpp"
#include "leanset/learner.hpp"
#include "leanset/results.hpp"

namespace leanset {

struct EvaluateOptions {
  ReadOptions reading;
  /// The test rows must be given.
  TestRows test;
  std::vector<LearnerPtr> learners{make_forest()};
  std::uint64_t seed = 1;
  /// A false positive rate, such as "0.1%", at which to measure the recall too.
  std::string fpr;
};

/// What a model catches if it alerts on the rows whose attack score is above a threshold. A row's
/// attack score is 1 less its scores for the normal classes.
struct OperatingPoint {
  /// The most that was allowed. Tied scores can keep the real rate below it.
  double fpr = 0;
  double threshold = 0;
  /// The test rows of each class that raise an alert. Those of a normal one are false alarms.
  std::vector<Weight> alerts;
};

struct Evaluation {
  std::string classifier;
  std::vector<std::string> classes;
  bool has_normal_class = false;
  /// By class. A class with none is found only in the test rows, which all count as errors.
  std::vector<Weight> training_counts;
  Grid<Weight> confusion;        ///< [actual, predicted]
  Grid<Weight> novel_confusion;  ///< of the test rows that have no identical training row
  double training_seconds = 0;
  double classification_seconds = 0;
  std::optional<OperatingPoint> operating_point;
  /// As in Table.
  std::size_t further_normal_classes = 0;

  std::size_t normal_classes() const { return has_normal_class ? 1 + further_normal_classes : 0; }
};

/// One for each learner, in order. A name that repeats is numbered: "forest", "forest (2)".
using Evaluations = std::vector<Evaluation>;

/// Trains each learner, and measures it on the test rows. The results have a DataSummary and
/// Evaluations.
Results evaluate(const Input& input, const EvaluateOptions& options, const Context& context = {});

/// The test rows of one class that were given one class.
struct ConfusionCell {
  std::uint32_t actual;
  std::uint32_t predicted;
  Weight rows;

  bool operator==(const ConfusionCell&) const = default;
};

/// The cells of a confusion matrix that are not 0, by actual and then by predicted class. With many
/// classes they are few: at most one for each test row.
using SparseConfusion = Array<ConfusionCell>;

/// The whole square matrix: [actual, predicted].
std::vector<Weight> to_dense(const SparseConfusion& confusion, std::size_t classes);

/// The classes, then "weighted", "macro" and "micro".
std::vector<std::string> series_names(const std::vector<std::string>& classes);

/// One value for each series. A class with no test row has NaN, and the means pass over it.
struct Scores {
  std::vector<double> precision;
  std::vector<double> recall;
  std::vector<double> f_measure;

  double macro_f() const { return f_measure[f_measure.size() - 2]; }
  double accuracy() const { return f_measure.back(); }
};

/// `confusion` is square: [actual, predicted].
Scores score(std::span<const Weight> confusion);

/// Shares, with every class but the normal ones counted as attack.
struct Detection {
  double accuracy;
  double recall;
  double false_positive_rate;
};

/// The normal classes are the first. Without any, the shares are undefined.
Detection score_detection(std::span<const Weight> confusion, std::size_t normal_classes = 1);

}  // namespace leanset
