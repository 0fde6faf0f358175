#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "table/split.hpp"

namespace leanset {

struct FoldOptions {
  int count = 5;
  SplitBy by = SplitBy::rows;
  std::uint64_t seed = 1;
  /// Over all the folds, no more units than this are tested for one class.
  std::size_t most_units = std::numeric_limits<std::size_t>::max();
};

/// Stratified cross-validation of a whole table. The folds depend on the order of its rows.
///
/// A unit that holds all of a class is only ever trained on. By order there is one fold, since no
/// model may learn from later rows: it tests the latest 1 / `count` of each class's weight, and its
/// units are those of the late rows' features.
class Folds {
 public:
  Folds(const Table& table, const FoldOptions& options);

  /// Fewer than were asked for if there are fewer units, and 0 if no row can be tested.
  int count() const { return count_; }
  bool trains_on(int fold, Row row) const { return unit_[row] != unused && !tests_on(fold, row); }
  bool tests_on(int fold, Row row) const {
    return unit_[row] < units_ && static_cast<int>(unit_[row] % count_) == fold;
  }
  std::vector<Row> test_rows(int fold) const;

  /// The tested units are numbered class by class, and at random within a class. So the remainders
  /// of their numbers make stratified blocks for resampling.
  Row unit_of(Row tested_row) const { return unit_[tested_row]; }
  std::size_t units() const { return units_; }
  /// The least number of units that any class has to offer. A unit counts for its rarest class.
  std::size_t fewest_units() const { return fewest_units_; }

 private:
  static constexpr Row only_trained_on = ~Row{0};
  static constexpr Row unused = only_trained_on - 1;

  std::vector<Row> number_units(const Table& table, const std::vector<std::size_t>& class_rows,
                                const FoldOptions& options, Row untested);

  int count_ = 0;
  std::size_t units_ = 0;
  std::size_t fewest_units_ = std::numeric_limits<std::size_t>::max();
  std::vector<Row> unit_;
};

}  // namespace leanset
