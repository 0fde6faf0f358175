#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "leanset/table.hpp"

namespace leanset::python {

/// Some rows of a table, in any order. A row may be there more than once.
struct ChosenRows {
  Table table;
  std::vector<Row> rows;
};

/// Turns rows into the matrix that an estimator takes. A numeric feature is one column, and a
/// categorical one has a column of 0 and 1 for each category. It learns from the training rows
/// alone, so a category that they lack is 0 in every column, as a missing one is.
class MatrixEncoding {
 public:
  /// Only so many of a feature's commonest categories get a column.
  static constexpr std::size_t most_categories = 256;

  /// If it `fills_missing`, a missing number is the mean of the training rows', and not NaN.
  MatrixEncoding(const ChosenRows& training, bool fills_missing);

  std::size_t width() const { return width_; }
  /// Fills the matrix row by row. The rows are of the training table, or of one that conforms.
  void encode(const ChosenRows& chosen, std::span<double> matrix) const;

 private:
  static constexpr std::int32_t no_column = -1;

  struct Feature {
    /// A numeric feature's column of the matrix.
    std::size_t column = 0;
    double if_missing = 0;
    /// A categorical feature's column for each code.
    std::vector<std::int32_t> columns = {};
  };

  std::vector<std::int32_t> place_categories(const Column& column, std::span<const Row> rows);

  std::vector<Feature> features_;
  std::size_t width_ = 0;
};

/// No MatrixEncoding that is learnt from the table's rows is wider.
std::size_t widest_encoding(const Table& table);

}  // namespace leanset::python
