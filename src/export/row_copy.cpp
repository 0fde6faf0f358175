#include "export/row_copy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "export/text_file.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

/// By a token's first byte.
constexpr auto may_start_formula = [] {
  std::array<bool, 256> table{};
  for (const char letter : std::string_view("=+-@\t \"")) table[letter] = true;
  return table;
}();

/// Whether a spreadsheet would run a token of a CSV file.
bool needs_guard(std::string_view token) {
  if (token.starts_with('\t')) return true;
  std::string_view text = trim(token);
  if (text.size() >= 2 && text.front() == '"') text = text.substr(1, text.size() - 2);
  return !text.starts_with('\'') && looks_like_formula(text) && !parse_number(text);
}

/// Whether text is a cell as it stands, in every format.
bool is_plain(std::string_view token) {
  return std::ranges::all_of(token, [](char c) {
    return is_digit(c) || c == '.' || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  });
}

std::string rebuilt_cell(std::string_view token, const io::Dialect& dialect) {
  if (dialect.format == io::Format::arff) token = trim(token) == "?" ? "" : trim(token);
  const std::string text = io::token_text(token, dialect);
  // A CSV file has no place to declare Zeek's words for a missing cell.
  if (dialect.format == io::Format::zeek && io::is_missing(token, text, dialect)) return {};
  if (text == trim(token)) return csv_cell(token);
  // Spaces inside quotes are part of the value.
  return text == trim(text) ? csv_cell(text) : cell_text(text, ExportFormat::csv);
}

}  // namespace

void check_source_rows_export(const std::string& path) {
  const std::string name = lower_case(path);
  if (path.empty() || path == "-") return;
  if (name.ends_with(".csv") || name.ends_with(".csv.gz") || name.ends_with(".parquet")) return;
  throw UsageError(fmt::format(
      "{} {}: these rows are written only as CSV or Parquet, so the name must end in .csv, "
      ".csv.gz or .parquet, or be -",
      option_name("export"), path));
}

std::string csv_cell(std::string_view text) {
  const std::string_view trimmed = trim(text);
  std::string cell = cell_text(trimmed, ExportFormat::csv);
  // The guard against formulas would make a word of "-inf".
  if (cell != trimmed && !parse_number(trimmed)) return cell;
  return std::string(text.find_first_of("\t\r\n") == std::string_view::npos ? text : trimmed);
}

std::vector<std::size_t> CopiedColumns::place(const io::Names& table_names,
                                              const io::Names& table_spellings) {
  // A column that is taken loses its name here, so that no two of a table share a place.
  io::Names open = names;
  std::vector<std::size_t> places;
  for (std::size_t column = 0; column < table_names.size(); ++column) {
    const std::string& name = table_names[column];
    const bool stays = column < open.size() && open[column] == name;
    const std::optional<std::size_t> found = stays ? column : find_name(open, name);
    if (found) open[*found].clear();
    const std::string& spelling = column < table_spellings.size() ? table_spellings[column] : name;
    places.push_back(found ? *found : append(name, spelling));
  }
  return places;
}

std::size_t CopiedColumns::append(const std::string& name, const std::string& spelling) {
  names.push_back(name);
  spelt_names.push_back(spelling);
  return names.size() - 1;
}

std::string CopiedColumns::header_line() const {
  std::string line;
  for (const std::string& name : spelt_names) line.append(csv_cell(name)).push_back(',');
  line.back() = '\n';
  return line;
}

RowCopier::RowCopier(io::Dialect dialect, std::vector<std::optional<std::size_t>> sources)
    : dialect_(std::move(dialect)),
      sources_(std::move(sources)),
      has_csv_tokens_(dialect_.format == io::Format::csv && dialect_.separator == ',') {
  while (has_csv_tokens_ && leading_ < sources_.size() && sources_[leading_] == leading_) {
    ++leading_;
  }
}

void RowCopier::append(const io::ColumnBatch& batch, std::size_t row,
                       std::span<const std::string> others, std::string& text) const {
  const auto* const tokens = std::get_if<io::TextCells>(&batch.columns.front());
  const bool has_leading =
      leading_ > 0 && tokens != nullptr && append_leading_cells(*tokens, batch.indices[row], text);
  std::string scratch;
  for (std::size_t column = has_leading ? leading_ : 0; column < sources_.size(); ++column) {
    const std::size_t source = sources_[column].value_or(batch.columns.size());
    if (source < batch.columns.size()) {
      append_cell(batch.token(row, source, scratch), text);
    } else {
      text += others[column];
    }
    text += ',';
  }
}

void RowCopier::append_cell(std::string_view token, std::string& text) const {
  if (token.ends_with('\r')) token.remove_suffix(1);
  if (is_plain(token) || (has_csv_tokens_ && !needs_guard(token))) {
    text += token;
  } else {
    text += rebuilt_cell(token, dialect_);
  }
}

// A row's tokens lie side by side with a byte after each, so one copy takes them all. It appends
// nothing if a cell needs a guard.
bool RowCopier::append_leading_cells(const io::TextCells& cells, std::size_t first,
                                     std::string& text) const {
  const std::uint32_t* const starts = cells.starts + first;
  const std::size_t count = leading_;
  const std::size_t before = text.size();
  text.append(cells.text + starts[0], cells.text + starts[count]);
  char* const line = text.data() + before;
  const char* const source = cells.text;
  const std::uint32_t origin = starts[0];
  for (std::size_t column = 0; column < count; ++column) {
    line[starts[column + 1] - 1 - origin] = ',';
    if (may_start_formula[static_cast<unsigned char>(source[starts[column]])] &&
        needs_guard(cells[first + column])) {
      text.resize(before);
      return false;
    }
  }
  if (text.ends_with("\r,")) text.erase(text.size() - 2, 1);
  return true;
}

std::vector<std::optional<std::size_t>> sources_of(std::span<const std::size_t> places,
                                                   std::size_t columns) {
  std::vector<std::optional<std::size_t>> sources(columns);
  for (std::size_t column = 0; column < places.size(); ++column) sources[places[column]] = column;
  return sources;
}

}  // namespace leanset
