#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/coding/notation.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// A small table without a label, kept as text so that a wrong cell can be reported with its line.
struct Sheet {
  struct Row {
    std::int64_t line;
    /// A missing cell is empty.
    std::vector<std::string> cells;
  };

  std::string input;
  std::vector<std::string> names;
  std::vector<Row> rows;
  io::Dialect dialect;
  /// Of all the cells.
  io::Notation notation;

  /// By the rules for data. NaN if the cell is missing, and text that is no number is refused.
  double number(const Row& row, std::size_t column) const;
  /// Throws an Error that names the file, the line, the column and the cell.
  [[noreturn]] void refuse(const Row& row, std::size_t column, std::string_view rule) const;
};

/// Takes the formats that `read_data` does. The communicator has one rank.
Sheet read_sheet(const Communicator& comm, const std::string& path);

/// The trimmed cells of each column of a file's first table. A header counts as a row.
std::vector<std::vector<std::string>> read_text_columns(const std::string& path,
                                                        const std::string& encoding);

}  // namespace leanset
