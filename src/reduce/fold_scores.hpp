#pragma once

#include <cstdint>
#include <vector>

#include "leanset/table.hpp"
#include "reduce/promise.hpp"
#include "table/folds.hpp"
#include "table/split.hpp"

namespace leanset {

/// Tallies predictions of the test rows of some folds. Each class is weighted back up to its share
/// of the whole table, however much of it is tested. No jackknife block parts a unit of the folds.
class FoldScorer {
 public:
  /// For the first `count` of the table's folds.
  FoldScorer(const Table& table, const Folds& folds, int count);

  /// The rows of each class that the folds test on, whatever their weights.
  const std::vector<std::int64_t>& tested_rows() const { return tested_rows_; }
  /// The classes that have rows, but none in a test.
  const std::vector<ClassId>& untested_classes() const { return untested_classes_; }
  /// Each fold's model gets a threshold of its own for `fpr`.
  Tally tally(int fold, const Predictions& predictions, double fpr) const {
    return tally_predictions(rows_by_fold_[fold], tested_rows_.size(), normal_classes_, predictions,
                             fpr);
  }

 private:
  std::size_t normal_classes_;
  std::vector<std::int64_t> tested_rows_;
  std::vector<std::vector<TestRow>> rows_by_fold_;
  std::vector<ClassId> untested_classes_;
};

}  // namespace leanset
