#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/cells.hpp"
#include "roles/heading.hpp"

namespace leanset::io {

using roles::Field;
using roles::Kind;
using roles::Names;

/// What a source knows of a table before its rows.
struct Header : roles::Heading {
  /// How its text cells are to be understood.
  Dialect dialect;
  /// The names as the input spells them, with any spaces and repeats. Empty if it has none.
  Names spelt_names;
  /// Its path in a zip or tar file, if it is in one.
  std::string member;
  /// What the numbers in ColumnBatch::lines count.
  std::string_view line_unit = "line";
  /// As in JSON lines, a row leaves out its missing cells, so a file may lack a whole column.
  bool omits_missing_cells = false;
  /// Then `input` is the file's path.
  bool is_parquet = false;

  /// For a message: "flows.csv, line 7".
  std::string place(std::int64_t line) const;
  /// Throws an Error that starts with the place.
  [[noreturn]] void refuse(std::int64_t line, std::string_view cause) const;
};

/// Gives the fields valid names that all differ, and knows the added ones by them. It refuses a
/// table that has too many columns.
void settle_names(Header& header);

/// Adds the fields whose names the header lacks, each after the one that it follows among `others`.
void merge_fields(Header& header, std::span<const Field> others);

/// Whether they are 0, 1, 2 and so on, but for a first one that stands above row numbers.
bool are_positions(std::span<const std::string> names);

}  // namespace leanset::io
