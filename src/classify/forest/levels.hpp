#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "table/by_class.hpp"

namespace leanset::forest {

/// A value's rank among the sample's values of its feature. Where those are more than the type
/// can number, neighbours share a level.
using Level = std::uint16_t;

/// How one feature lies on the line that the trees cut. It follows from the sample alone.
struct Axis {
  /// The training codes at the ends of a level.
  struct Extent {
    Code low;
    Code high;
  };

  /// The training column's dictionary, if it is numeric.
  Array<double> numbers;
  Array<Extent> levels;
  /// By training code. A number stands at itself, so a numeric feature lists only its missing
  /// cells, which stand just above the median. Nominal values stand at 1, 2, ... from the rarest
  /// to the commonest, and at 0 if the sample lacks them. An order that looked at the classes would
  /// turn a column of identifiers into a copy of the labels.
  Array<double> places;

  /// A threshold that parts two levels, midway between them.
  double between(std::size_t lower, std::size_t higher) const;
  /// The places of these rows of a conforming column.
  void locate(const Column& column, std::span<const Row> rows, double* out) const;
};

/// The sample as the trees see it, held once a host.
struct Levels {
  std::vector<Axis> axes;
  /// [place in RowsByClass, feature]. Row-major, so that a subtree stays in cache.
  Array<Level> cells;
};

Levels make_levels(const Communicator& comm, const Table& table, const RowsByClass& sample);

}  // namespace leanset::forest
