#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "leanset/base/array.hpp"
#include "leanset/table/column.hpp"

namespace leanset {

/// A row of one table. Positions in data that is split among ranks, and all counts, are 64-bit.
using Row = std::uint32_t;
using ClassId = std::uint16_t;
/// A number of copies of a row.
using Weight = std::int64_t;

/// The label of an unlabelled row. Only `apply` keeps such rows.
inline constexpr ClassId no_class = 0xffff;

/// Labelled rows, as coded columns. Copies are cheap, and share their data.
///
/// A test table *conforms* to its training table: it has the same features in the same order, and
/// its classes and nominal dictionaries start with the training table's. Numeric dictionaries are
/// each table's own.
struct Table {
  std::vector<Column> features;
  /// Columns that travel with the rows but are never learnt from: a time, a group.
  std::vector<Column> asides;
  /// The normal class, if there is one, then the others in byte order.
  std::vector<std::string> classes;
  bool has_normal_class = false;
  Array<ClassId> labels;
  /// Empty when every row counts once.
  Array<Weight> weights;

  std::size_t rows() const { return labels.size(); }
  Weight weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

/// Some rows of a table, in rising order, each with the positive weight that it has in the sample.
struct Sample {
  std::vector<Row> rows;
  std::vector<Weight> weights;
};

Sample all_rows(const Table& table);
std::vector<Weight> class_weights(const Table& table);
std::vector<Weight> class_weights(const Table& table, const Sample& sample);
std::vector<std::string> feature_names(const Table& table);

/// These rows, in this order. Dictionaries stay as they are. Move the table in, and each column is
/// freed as it is replaced.
Table take_rows(Table table, std::span<const Row> rows);
Table take_rows(const Table& table, const Sample& sample);
Table take_features(const Table& table, std::span<const std::size_t> features);

}  // namespace leanset
