#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/reduce.hpp"
#include "leanset/table.hpp"
#include "table/split.hpp"

// Accuracy and macro-F1 over the test rows of some folds. Each class is weighted back up to its
// share of the whole table, however much of it is tested. Standard errors are those of the
// delete-a-group jackknife (Kott, 2001), whose blocks never part a unit of the folds.

namespace leanset {

/// [jackknife block, class, actual or predicted or both], in fixed point, so that tallies add up to
/// the same in any order. Unlike a confusion matrix, it is linear in the classes.
using ClassTally = Grid<std::int64_t>;

class FoldScorer {
 public:
  /// For the first `count` of the table's folds.
  FoldScorer(const Table& table, const Folds& folds, int count);

  /// The classes that have rows, but none in a test.
  const std::vector<ClassId>& untested_classes() const { return untested_classes_; }
  /// `predicted` has a class for each of the fold's test rows.
  ClassTally tally(int fold, std::span<const ClassId> predicted) const;

 private:
  struct TestRow {
    ClassId actual;
    std::uint8_t block;
    std::int64_t weight;
  };

  std::size_t classes_;
  std::vector<std::vector<TestRow>> rows_by_fold_;
  std::vector<ClassId> untested_classes_;
};

/// The scores, and the standard errors of their differences from the reference's. The tallies are
/// of the same rows, which lie in at least two blocks.
Quality quality_against(const ClassTally& tally, const ClassTally& reference);

}  // namespace leanset
