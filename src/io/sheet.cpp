#include "io/sheet.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/read.hpp"
#include "io/text/blocks.hpp"
#include "io/text/rows.hpp"
#include "leanset/error.hpp"

namespace leanset {

double Sheet::number(const Row& row, std::size_t column) const {
  const std::string& cell = row.cells[column];
  if (cell.empty()) return NAN;
  if (const auto value = io::parse_number(cell)) return *value;
  const auto with_comma = io::parse_number(cell, ',');
  if (!with_comma) refuse(row, column, "a number");
  if (io::may_group_thousands(cell)) refuse(row, column, "a number without a thousands separator");
  return *with_comma;
}

void Sheet::refuse(const Row& row, std::size_t column, std::string_view rule) const {
  io::refuse_line(input, row.line,
                  fmt::format("the column {} has {}, and needs {}", io::shown(names[column]),
                              io::shown(row.cells[column]), rule));
}

Sheet read_sheet(const Communicator& comm, const std::string& path) {
  io::BlockReader reader(comm, path, "");
  const std::optional<io::Header> header = reader.next_header();
  if (!header) throw Error(fmt::format("{} is empty", path));
  Sheet sheet{.input = header->input, .names = header->names()};

  const auto take = [&](const io::Batch& batch) {
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      sheet.rows.push_back({.line = batch.lines[row]});
      for (std::size_t column = 0; column < sheet.names.size(); ++column) {
        const std::string_view token = batch.token(row, column);
        const std::string text = io::token_text(token, header->dialect);
        const bool missing = io::is_missing(token, text, header->dialect);
        sheet.rows.back().cells.push_back(missing ? "" : io::valid_utf8(text));
      }
    }
  };
  io::RowSplitter splitter(*header);
  while (const auto block = reader.next_block(ReadOptions().block_bytes, {}))
    splitter.split(*block, take);
  if (reader.next_header()) throw Error(fmt::format("{} holds more than one table", path));
  return sheet;
}

}  // namespace leanset
