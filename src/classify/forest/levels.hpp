#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "table/by_class.hpp"

namespace leanset::forest {

/// A value's rank among the sample's values of its feature, counted from `lowest_level`. Where
/// those are more than the type can number, neighbours share a level. It is signed because AVX2
/// compares only signed numbers.
using Level = std::int16_t;
inline constexpr Level lowest_level = std::numeric_limits<Level>::min();

constexpr Level level_at(std::size_t rank) {
  return static_cast<Level>(lowest_level + static_cast<int>(rank));
}
constexpr std::size_t rank_of(Level level) {
  return std::ptrdiff_t{level} - lowest_level;
}

/// Which values of one feature have which level. It follows from the sample alone.
struct Axis {
  /// Its place among the table's features.
  std::size_t column;
  /// Of a numeric feature: the highest number of each level, midway to the sample's next number.
  /// The last level's is infinite, and any entries after that are unused.
  Array<double> bounds;
  /// By training code. A numeric feature lists only its missing cells, which stand just above the
  /// median. Categories rise from the rarest to the commonest, and those that the sample lacks go
  /// with the rarest. An order that looked at the classes would turn a column of identifiers into a
  /// copy of the labels.
  Array<Level> levels;
};

/// The sample as the trees see it, held once a host. Rows are numbered as in RowsByClass.
struct Levels {
  std::vector<Axis> axes;
  /// [row, feature], for reading several features of a few rows.
  Array<Level> by_row;
  /// [feature, row], for reading one feature of many rows.
  Array<Level> by_feature;
};

Levels make_levels(const Communicator& comm, const Table& table, const RowsByClass& sample);

}  // namespace leanset::forest
