#include "io/sheet.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/text/text_source.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

/// Calls `use(line, column, token)`, row by row.
void for_each_cell(io::Source& source, const io::Header& header, auto use) {
  std::string scratch;
  const auto take = [&](const io::ColumnBatch& batch) {
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (std::size_t column = 0; column < header.fields.size(); ++column) {
        use(batch.lines[row], column, batch.token(row, column, scratch));
      }
    }
  };
  while (source.read_round(std::nullopt, take)) {
  }
}

}  // namespace

double Sheet::number(const Row& row, std::size_t column) const {
  const std::string& cell = row.cells[column];
  if (cell.empty()) return NAN;
  const std::optional<io::CellNumber> number = io::Notation().read(cell, dialect);
  if (!number) refuse(row, column, "a number");
  if (notation.may_group(number->mark)) {
    refuse(row, column, "a number whose mark cannot be a thousands separator");
  }
  return number->value;
}

void Sheet::refuse(const Row& row, std::size_t column, std::string_view rule) const {
  io::refuse_line(input, row.line,
                  fmt::format("the column {} has {}, and needs {}", shown(names[column]),
                              shown(row.cells[column]), rule));
}

Sheet read_sheet(const Communicator& comm, const std::string& path) {
  const std::unique_ptr<io::Source> source = io::open_text_source(comm, {path}, {});
  const std::optional<io::Header> header = source->next_table();
  if (!header) throw Error(fmt::format("{} is empty", path));
  Sheet sheet{.input = header->input, .names = header->names(), .dialect = header->dialect};
  for_each_cell(*source, *header,
                [&](std::int64_t line, std::size_t column, std::string_view token) {
                  if (column == 0) sheet.rows.push_back({.line = line});
                  const std::string text = io::token_text(token, header->dialect);
                  const bool missing = io::is_missing(token, text, header->dialect);
                  sheet.notation.read(text, header->dialect);
                  sheet.rows.back().cells.push_back(missing ? "" : valid_utf8(text));
                });
  if (source->next_table()) throw Error(fmt::format("{} holds more than one table", path));
  return sheet;
}

std::vector<io::Names> read_text_columns(const std::string& path, const std::string& encoding) {
  const Communicator alone;
  const std::unique_ptr<io::Source> source = io::open_text_source(alone, {path}, {encoding});
  const std::optional<io::Header> header = source->next_table();
  if (!header) return {};
  std::vector<io::Names> columns(header->fields.size());
  for (std::size_t column = 0; column < header->spelt_names.size(); ++column) {
    columns[column].push_back(valid_utf8(trim(header->spelt_names[column])));
  }
  for_each_cell(*source, *header, [&](std::int64_t, std::size_t column, std::string_view token) {
    columns[column].push_back(valid_utf8(trim(io::token_text(token, header->dialect))));
  });
  return columns;
}

}  // namespace leanset
