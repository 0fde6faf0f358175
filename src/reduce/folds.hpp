#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/table.hpp"
#include "reduce/search.hpp"

namespace leanset {

/// Which rows of a table of distinct rows to validate on, and how to score the predictions.
///
/// A fold validates on a fifth of each class and trains on the rest. One fold is used, or all five
/// if a class is rare. Rows with equal features are in the same fold.
class Folds {
 public:
  Folds(const Table& table, std::uint64_t seed);

  int count() const { return count_; }
  bool validates(int fold, Row row) const {
    return hands_[row] < hands && hands_[row] % most == fold;
  }
  std::vector<Row> validation_rows(int fold) const;

  /// Integers, so that ranks may add theirs together: [block of rows, class, kind].
  using Tally = Grid<std::int64_t>;
  Tally empty_tally() const;
  /// `predicted` has the classes of the fold's validation rows.
  void add(int fold, std::span<const ClassId> predicted, Tally& tally) const;
  /// The scores, and the standard errors of their differences from the reference's.
  static Quality judge(const Tally& tally, const Tally& reference);

 private:
  static constexpr int most = 5;
  /// For the jackknife. Coprime to `most`, so that dealing rows in turn spreads them over both.
  static constexpr int blocks = 21;
  static constexpr int hands = most * blocks;

  void deal(std::uint64_t seed);

  Table table_;
  int count_ = 1;
  /// Each row's turn in the deal, modulo `hands`; or `hands` if it is only ever trained on.
  std::vector<std::uint8_t> hands_;
  /// By class: what a copy of a validation row counts for.
  std::vector<double> worth_;
};

}  // namespace leanset
