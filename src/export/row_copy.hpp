#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/batch.hpp"
#include "io/header.hpp"

// Rows of an input as lines of CSV, with the names and cells that they have there. The one change
// is an apostrophe before text that a spreadsheet would run as a formula.

namespace leanset {

/// Refuses, before any work is done, an export whose name asks for neither CSV nor Parquet. An
/// empty path passes.
void check_source_rows_export(const std::string& path);

/// Text as a CSV cell. Spaces around a cell that needs no quotes stay, since some readers take them
/// as part of it.
std::string csv_cell(std::string_view text);

/// The columns of a file that holds the rows of several tables.
struct CopiedColumns {
  /// As the reader knows them, and as the input spells them.
  io::Names names;
  io::Names spelt_names;

  /// Where each of a table's columns goes. They are matched by name, and any others are appended.
  /// `table_spellings` may be shorter than `table_names`.
  std::vector<std::size_t> place(const io::Names& table_names, const io::Names& table_spellings);
  /// Returns its place.
  std::size_t append(const std::string& name, const std::string& spelling);
  /// With its line end.
  std::string header_line() const;
};

/// Copies the rows of one table.
class RowCopier {
 public:
  /// `sources` has, for each column of the file, the table's column that fills it, if any.
  RowCopier(io::Dialect dialect, std::vector<std::optional<std::size_t>> sources);

  /// Appends the row's cells, each followed by a comma. A column that the batch does not fill gets
  /// its cell of `others`.
  void append(const io::ColumnBatch& batch, std::size_t row, std::span<const std::string> others,
              std::string& text) const;

 private:
  void append_cell(std::string_view token, std::string& text) const;
  bool append_leading_cells(const io::TextCells& cells, std::size_t first, std::string& text) const;

  io::Dialect dialect_;
  std::vector<std::optional<std::size_t>> sources_;
  /// The table is CSV with commas, so its tokens are cells as they stand.
  bool has_csv_tokens_;
  /// So many of the file's first columns are such tokens in their own order.
  std::size_t leading_ = 0;
};

/// The `sources` of a RowCopier, from what CopiedColumns::place gave.
std::vector<std::optional<std::size_t>> sources_of(std::span<const std::size_t> places,
                                                   std::size_t columns);

}  // namespace leanset
