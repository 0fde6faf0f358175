#pragma once

#include <cstddef>
#include <vector>

#include "leanset/table.hpp"

namespace leanset {

/// A sample's labelled rows, class after class, and within a class in rising order.
struct RowsByClass {
  /// The classes that the sample has rows of, in rising order.
  std::vector<ClassId> labels;
  /// The rows of labels[i] stand at [starts[i], starts[i + 1]).
  std::vector<std::size_t> starts;
  std::vector<Row> rows;
  std::vector<Weight> weights;
};

RowsByClass group_by_class(const Table& table, const Sample& sample);
/// All the table's labelled rows, as a sample for each of its classes.
std::vector<Sample> rows_by_class(const Table& table);

}  // namespace leanset
