#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "leanset/learner.hpp"

namespace leanset::svm {

/// The least cost, and the least gamma.
inline constexpr double least_coefficient = 1e-9;

/// Predicts the class with the highest decision value, the earliest on a tie.
///
/// The scores are the softmax of the values' asinh. That keeps their order, and unlike the softmax
/// of the values themselves, it does not round to 1 until they are in the millions.
class DecisionPredictor : public Predictor {
 public:
  Grid<double> scores(std::span<const Row> rows) const final;
  std::vector<ClassId> predict(std::span<const Row> rows) const final;

 protected:
  /// `labels` are those of the training table's `classes` that the sample has, in rising order.
  DecisionPredictor(std::size_t classes, std::span<const ClassId> labels, std::size_t most_rows)
      : classes_(classes), labels_(labels), most_rows_(most_rows) {}

  /// [row, place in `labels`], for up to `most_rows` rows.
  virtual Grid<double> decision_values(std::span<const Row> rows) const = 0;

 private:
  std::size_t classes_;
  std::span<const ClassId> labels_;
  std::size_t most_rows_;
};

}  // namespace leanset::svm
