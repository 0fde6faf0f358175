#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "leanset/array.hpp"

namespace leanset {

/// A place in a column's dictionary.
using Code = std::uint32_t;
inline constexpr Code missing_code = 0;

/// Calls `use(T{})` with the narrowest unsigned T that can index a dictionary of this size.
decltype(auto) with_code_type(std::size_t dictionary_size, auto use) {
  if (dictionary_size <= 0x100) return use(std::uint8_t{});
  if (dictionary_size <= 0x10000) return use(std::uint16_t{});
  return use(std::uint32_t{});
}

/// One code a row, in one, two or four bytes. In a column, it is the `with_code_type` of its
/// dictionary.
class Codes {
 public:
  Codes() = default;
  template <class T>
  Codes(Array<T> codes) : codes_(std::move(codes)) {}

  /// The narrowest codes that hold `code_of(row)` for each row.
  static Codes make(std::size_t dictionary_size, std::size_t rows, auto code_of) {
    return with_code_type(dictionary_size, [&]<class T>(T) {
      std::vector<T> codes(rows);
      T* const out = codes.data();
      for (std::size_t row = 0; row < rows; ++row) out[row] = static_cast<T>(code_of(row));
      return Codes(Array<T>(std::move(codes)));
    });
  }

  /// Calls `use(std::span<const T>)` with the codes in their own width. Loops over rows go inside.
  decltype(auto) visit(auto use) const {
    return std::visit([&](const auto& codes) { return use(codes.span()); }, codes_);
  }
  std::size_t size() const {
    return visit([](auto codes) { return codes.size(); });
  }
  std::span<const std::byte> bytes() const {
    return visit([](auto codes) { return std::as_bytes(codes); });
  }
  Code operator[](std::size_t row) const {
    return visit([row](auto codes) -> Code { return codes[row]; });
  }

 private:
  std::variant<Array<std::uint8_t>, Array<std::uint16_t>, Array<std::uint32_t>> codes_;
};

/// A dictionary of distinct values, and a code for each row. Entry 0 stands for a missing cell.
/// An entry need not occur in any row. Copies are cheap, and share their data.
struct Column {
  std::string name;
  /// Of a numeric column: NaN, then finite values in rising order, with no negative zero.
  Array<double> numbers;
  /// Of a categorical column: "", then values in byte order. In a test table: the training table's
  /// dictionary, then the unseen values, so that equal codes mean equal values.
  Array<std::string> words;
  /// The file lists the categorical values, so those that no row has count too.
  bool declared = false;
  Codes codes;

  bool is_numeric() const { return words.empty(); }
  std::size_t dictionary_size() const { return is_numeric() ? numbers.size() : words.size(); }
};

/// NaN and infinities are missing.
Column numeric_column(std::string name, std::span<const double> cells);
/// An empty cell is missing.
Column nominal_column(std::string name, std::span<const std::string> cells);

/// These codes in the width that a dictionary of this size needs.
Codes narrowest(std::vector<Code> codes, std::size_t dictionary_size);
/// The column's rows, with `new_code[old code]` as codes into a dictionary of the size given.
Codes recode(const Codes& codes, std::span<const Code> new_code, std::size_t dictionary_size);

/// A row of one table. Positions in data that is split among ranks, and all counts, are 64-bit.
using Row = std::uint32_t;
using ClassId = std::uint16_t;
/// A number of copies of a row.
using Weight = std::int64_t;

/// The label of an unlabelled row. It adds to no class, and nothing can be learnt from it.
inline constexpr ClassId no_class = 0xffff;

/// Rows, as coded columns. Copies are cheap, and share their data.
///
/// A test table *conforms* to its training table: it has the same features in the same order, and
/// its classes and categorical dictionaries start with the training table's. Numeric dictionaries
/// are each table's own.
struct Table {
  std::vector<Column> features;
  /// Columns that travel with the rows but are never learnt from: a time, a group.
  std::vector<Column> metadata;
  /// The normal classes, if there are any, then the others. Each part is in byte order.
  std::vector<std::string> classes;
  bool has_normal_class = false;
  Array<ClassId> labels;
  /// Empty when every row counts once.
  Array<Weight> weights;
  /// Each row's position, from 0, among the data rows of its input. Empty if it is not tracked.
  Array<std::int64_t> source_rows;
  /// So many classes after the first are normal too.
  std::size_t further_normal_classes = 0;

  std::size_t normal_classes() const { return has_normal_class ? 1 + further_normal_classes : 0; }
  bool is_normal(ClassId label) const { return label < normal_classes(); }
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
