#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace leanset::io {

/// Tokens that still need interpreting, in the header's dialect.
struct TextCells {
  /// It has no NUL, and is followed by `text_padding`.
  const char* text = nullptr;
  /// Token i runs from starts[i] to the byte before starts[i + 1].
  const std::uint32_t* starts = nullptr;

  std::string_view operator[](std::size_t index) const {
    return {text + starts[index], starts[index + 1] - starts[index] - 1};
  }
};

/// NaN is a missing cell.
template <class Number>
using NumberCells = std::span<const Number>;

struct CategoryCells {
  /// Places in the dictionary, or a negative number for a missing cell.
  const std::int32_t* codes = nullptr;
  /// Tokens in the header's dialect.
  std::span<const std::string> dictionary;
  /// Batches of a table's column that have the same version have the same dictionary.
  std::size_t version = 0;

  std::string_view operator[](std::size_t index) const {
    return codes[index] < 0 ? std::string_view() : dictionary[codes[index]];
  }
};

/// As CategoryCells, with a dictionary of numbers.
struct CodedNumbers {
  const std::int32_t* codes = nullptr;
  std::span<const double> dictionary;
  std::size_t version = 0;

  double operator[](std::size_t index) const {
    return codes[index] < 0 ? NAN : dictionary[codes[index]];
  }
};

using ColumnCells = std::variant<TextCells, NumberCells<double>, NumberCells<std::int64_t>,
                                 CategoryCells, CodedNumbers>;

/// As many rows as stay in the cache while they are coded column by column. It owns no cells.
struct ColumnBatch {
  /// One for each of the header's fields. A further one has the rows' weights.
  std::vector<ColumnCells> columns;
  /// For each row, the index of its cell in every column. So a row can be taken out of the batch
  /// without moving any cell.
  std::vector<std::uint32_t> indices;
  /// For each row, where a user would look for it.
  std::vector<std::int64_t> lines;
  /// For each row, its position in this rank's share of the round.
  std::vector<std::uint32_t> positions;

  std::size_t rows() const { return indices.size(); }
  void resize(std::size_t rows) {
    indices.resize(rows);
    lines.resize(rows);
    positions.resize(rows);
  }
  /// For work that is not hot. A number is formatted, and NaN is empty. The result may point into
  /// `scratch`.
  std::string_view token(std::size_t row, std::size_t column, std::string& scratch) const;
};

}  // namespace leanset::io
