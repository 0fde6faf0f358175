#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "classify/by_class.hpp"
#include "leanset/base/array.hpp"
#include "leanset/parallel/communicator.hpp"
#include "leanset/table/table.hpp"

namespace leanset::forest {

/// A value's place among the sample's values of its feature. Where those are more than the type
/// can number, neighbours share a level.
using Level = std::uint16_t;

/// How one feature lies on the line that the trees cut. It follows from the sample alone.
struct Axis {
  struct Extent {
    double low;
    double high;
  };
  std::vector<Extent> levels;
  /// Numeric: where a missing cell stands, which is just above the median.
  double missing = 0;
  /// Nominal: where each training code stands, from the rarest value to the commonest. An order
  /// that looked at the classes would turn a column of identifiers into a copy of the labels.
  std::vector<double> places;

  /// Writes the places of these rows of a test column to out[0], out[stride], ...
  void locate(const Column& column, std::span<const Row> rows, double* out,
              std::size_t stride) const;
};

/// The sample as the trees see it.
struct Levels {
  std::vector<Axis> axes;
  /// [place in RowsByClass, feature], once a node. Row-major, so that a subtree stays in cache.
  Array<Level> cells;
};

Levels make_levels(const Communicator& comm, const Table& table, const RowsByClass& sample);

}  // namespace leanset::forest
