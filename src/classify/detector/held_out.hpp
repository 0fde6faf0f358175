#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/random.hpp"
#include "leanset/table.hpp"

// Which normal rows set a threshold, and which rows each model leaves out for that. All tables are
// whole, and have a normal class.

namespace leanset {

using Fold = std::int8_t;
inline constexpr Fold no_fold = -1;

/// The fold of a row whose features have this hash.
inline Fold fold_of(std::uint64_t hash, int folds, std::uint64_t seed) {
  return static_cast<Fold>(Random(seed, hash).below(folds));
}

/// There is a model for each fold.
struct HeldOut {
  int folds = 1;
  /// It may have copies of a row.
  Table training;
  /// For each training row, the model that leaves it out.
  std::vector<Fold> training_folds;
  /// The rows that set the threshold, and the model that scores each. They conform to `training`.
  Table normal;
  std::vector<Fold> normal_folds;
};

/// The fewest distinct normal rows that can set a threshold for this rate.
std::int64_t normal_rows_needed(double fpr);

std::int64_t count_distinct(const Table& table);

/// A model leaves out every training row that has the features of a normal row of its fold. If no
/// training row has, one model will do.
HeldOut hold_out_copies(Table training, Table normal, std::uint64_t seed);

// These two go by the metadata column. Identical rows of different times or groups may fall on both
// sides, as they would in use.

/// One model leaves out the latest 30% of the normal rows, or up to half to have enough.
HeldOut hold_out_latest(Table training, double fpr);
/// A model leaves out all the normal rows of some groups.
HeldOut hold_out_groups(Table training, std::uint64_t seed);

}  // namespace leanset
