// A table keeps only the codes of its features, so chosen rows are written whole by reading the
// input a second time. That costs no memory, and the checksums prove that the rows are the same.

#include "export/source_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "base/file_clash.hpp"
#include "base/names.hpp"
#include "base/option_name.hpp"
#include "export/text_sink.hpp"
#include "io/memory/memory_source.hpp"
#include "io/origin.hpp"
#include "leanset/error.hpp"
#include "roles/label_column.hpp"

namespace leanset {
namespace {

/// Text as a CSV cell that a spreadsheet will not run. Spaces around a cell that needs no quotes
/// stay, since some readers take them as part of it.
std::string csv_cell(std::string_view text) {
  const std::string_view trimmed = trim(text);
  std::string cell = cell_text(trimmed, ExportFormat::csv);
  // The guard against formulas would make a word of "-inf".
  if (cell != trimmed && !parse_number(trimmed)) return cell;
  return std::string(text.find_first_of("\t\r\n") == std::string_view::npos ? text : trimmed);
}

std::string csv_cell(std::string_view token, const io::Dialect& dialect) {
  const auto is_plain = [](char c) { return is_digit(c) || c == '.'; };
  if (std::ranges::all_of(token, is_plain)) return std::string(token);
  if (dialect.format == io::Format::arff) token = trim(token) == "?" ? "" : trim(token);
  if (token.ends_with('\r')) token.remove_suffix(1);
  const std::string text = io::token_text(token, dialect);
  // A CSV file has no place to declare Zeek's words for a missing cell.
  if (dialect.format == io::Format::zeek && io::is_missing(token, text, dialect)) return {};
  if (text == trim(token)) return csv_cell(token);
  // Spaces inside quotes are part of the value.
  return text == trim(text) ? csv_cell(text) : cell_text(text, ExportFormat::csv);
}

/// The columns of the file: those of all the input's tables, matched by name, then the added ones.
struct OutputColumns {
  io::Names names;
  io::Names spelt_names;
  /// For each table, where each of its columns goes, and then its rows' weights if it has any.
  std::vector<std::vector<std::size_t>> of_table;
  std::vector<std::size_t> of_added;

  OutputColumns(const RowOrigin& origin, const std::vector<InputColumn>& added) {
    for (const RowOrigin::SourceTable& table : origin.tables) {
      // A column that is taken loses its name here, so that no two of a table share a place.
      io::Names open = names;
      std::vector<std::size_t>& places = of_table.emplace_back();
      const auto take = [&](const std::string& name, const std::string& spelt) {
        const std::optional<std::size_t> found = find_name(open, name);
        if (found) open[*found].clear();
        places.push_back(found ? *found : append(name, spelt));
      };
      for (std::size_t column = 0; column < table.names.size(); ++column) {
        take(table.names[column],
             table.spelt_names.empty() ? table.names[column] : table.spelt_names[column]);
      }
      if (table.has_row_weights) take(roles::exported_weight, roles::exported_weight);
    }
    for (const InputColumn& column : added) {
      const std::size_t place = std::ranges::find(names, column.name) - names.begin();
      of_added.push_back(place < names.size() ? place : append(column.name, column.name));
    }
  }

  std::size_t append(const std::string& name, const std::string& spelt) {
    names.push_back(name);
    spelt_names.push_back(spelt);
    return names.size() - 1;
  }
};

/// The places of the positions in `source_rows`, in input order.
std::vector<std::size_t> input_order(const RowOrigin& origin,
                                     std::span<const std::int64_t> source_rows) {
  for (const std::int64_t position : source_rows) origin.run_of(position);
  std::vector<std::size_t> order(source_rows.size());
  std::iota(order.begin(), order.end(), 0);
  const auto position_of = [&](std::size_t place) { return source_rows[place]; };
  std::ranges::sort(order, {}, position_of);
  if (const auto twice = std::ranges::adjacent_find(order, {}, position_of); twice != order.end()) {
    throw UsageError(fmt::format("the row at position {} is chosen twice", source_rows[*twice]));
  }
  return order;
}

[[noreturn]] void refuse_changed(const std::string& input) {
  throw Error(
      fmt::format("{} has changed since it was read, so its rows cannot be written", input));
}

class RowCopier {
 public:
  RowCopier(const RowOrigin& origin, std::span<const std::int64_t> source_rows,
            const WriteRowsOptions& options, bool overwrite)
      : origin_(origin),
        source_rows_(source_rows),
        order_(input_order(origin, source_rows)),
        added_(options.added),
        columns_(origin, options.added),
        sink_(options.export_path, ending_of(options.export_path).compressed, overwrite) {}

  void copy() {
    for (const std::string& name : columns_.spelt_names) cells_.push_back(csv_cell(name));
    sink_.write(fmt::format("{}\n", fmt::join(cells_, ",")));
    const Communicator alone;
    io::InputReader reader(alone, origin_.input);
    for (std::size_t table = 0; const io::Header* const header = reader.next_table(); ++table) {
      if (table == origin_.tables.size() ||
          header->fields.size() != origin_.tables[table].names.size()) {
        refuse_changed(header->input);
      }
      // A row from a table without weights counts once.
      cells_.assign(cells_.size(), "");
      if (const auto weights = roles::find_weights(columns_.names)) cells_[*weights] = "1";
      const auto take = [&](const io::ColumnBatch& batch) {
        copy_chosen(batch, header->dialect, columns_.of_table[table]);
      };
      while (const std::optional<std::int64_t> positions = reader.read_round(take)) {
        first_of_round_ += *positions;
      }
    }
    const auto differs = std::ranges::mismatch(origin_.records, reader.records()).in1;
    if (differs != origin_.records.end()) refuse_changed(differs->name);
    if (written_ != order_.size()) refuse_changed(origin_.records.front().name);
    sink_.commit();
  }

 private:
  void copy_chosen(const io::ColumnBatch& batch, const io::Dialect& dialect,
                   std::span<const std::size_t> places) {
    std::string text;
    std::string scratch;
    for (std::size_t row = 0; row < batch.rows() && written_ < order_.size(); ++row) {
      const std::size_t chosen = order_[written_];
      if (first_of_round_ + batch.positions[row] != source_rows_[chosen]) continue;
      for (std::size_t column = 0; column < places.size(); ++column) {
        cells_[places[column]] = column < batch.columns.size()
                                     ? csv_cell(batch.token(row, column, scratch), dialect)
                                     : "1";
      }
      for (std::size_t column = 0; column < added_.size(); ++column) {
        cells_[columns_.of_added[column]] = csv_cell(io::text_of_cell(added_[column], chosen));
      }
      for (const std::string& cell : cells_) text.append(cell).push_back(',');
      text.back() = '\n';
      ++written_;
    }
    sink_.write(text);
  }

  const RowOrigin& origin_;
  std::span<const std::int64_t> source_rows_;
  std::vector<std::size_t> order_;
  const std::vector<InputColumn>& added_;
  OutputColumns columns_;
  TextSink sink_;
  io::Names cells_;
  std::int64_t first_of_round_ = 0;
  std::size_t written_ = 0;
};

}  // namespace

void write_source_rows(const RowOrigin& origin, std::span<const std::int64_t> source_rows,
                       const WriteRowsOptions& options, bool overwrite) {
  const std::string& path = options.export_path;
  if (ending_of(path).format != ExportFormat::csv) {
    throw UsageError(fmt::format("{} {}: rows of the input are written only as CSV",
                                 option_name("export"), path));
  }
  for (const InputColumn& column : options.added) io::check_cells(column, source_rows.size());
  std::vector<NamedFile> inputs;
  for (std::size_t index = 0; index < origin.records.size() && index < origin.input.files.size();
       ++index) {
    const io::FileLocation& location = origin.input.files[index];
    inputs.push_back({"the data", location.path});
    // Most changes show here, before they can be mistaken for a fault in the file.
    const io::File file(location);
    if (file.is_plain_file() && file.identity().size != origin.records[index].size) {
      refuse_changed(location.path);
    }
  }
  refuse_clashes({{{option_name("export"), path}}}, inputs);
  RowCopier(origin, source_rows, options, overwrite).copy();
}

}  // namespace leanset
