// A CSV file says neither what its separator is nor whether it has a header, so both are judged
// from its first records. The kinds of its columns are not: those are settled on all rows.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <unordered_set>

#include "io/limits.hpp"
#include "io/text/header.hpp"
#include "io/text/records.hpp"
#include "io/text/scan.hpp"
#include "leanset/error.hpp"
#include "roles/added_columns.hpp"
#include "roles/by_name.hpp"

namespace leanset::io {
namespace {

constexpr std::size_t sampled_records = 32;
constexpr std::size_t sampled_bytes = 1 << 18;
constexpr std::size_t fewest_sampled_records = 4;

struct Record {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_comment = false;
  /// Empty if its quotes are out of place.
  std::vector<std::string> cells;
};

struct Sample {
  /// With the user's words for a missing cell.
  Dialect dialect;
  std::vector<Record> records;
  bool sufficient = false;
  /// The commonest number of cells, and how many records have about as many.
  std::size_t width = 0;
  std::size_t agreeing = 0;
};

bool is_number(const std::string& cell) {
  return parse_cell_number(cell) || parse_cell_number(cell, ',');
}

bool is_word(const std::string& cell, const Dialect& dialect) {
  return !is_missing(cell, cell, dialect) && !is_number(cell);
}

std::size_t filled_cells(const Record& record) {
  return record.cells.size() - std::ranges::count(record.cells, "");
}

void measure_width(Sample& sample) {
  std::map<std::size_t, std::size_t> widths;
  for (const Record& record : sample.records) {
    if (record.cells.size() >= 2) widths[record.cells.size()] += record.is_comment ? 0 : 1;
  }
  std::size_t most = 0;
  for (const auto& [width, count] : widths) {
    if (count >= most) std::tie(sample.width, most) = std::pair(width, count);
  }
  // Some lines may have a trailing separator, and others not.
  for (const auto& [width, count] : widths) {
    if (width + 1 >= sample.width && width <= sample.width + 1) sample.agreeing += count;
  }
}

Sample take_sample(const TextStart& opening, std::size_t at, char separator) {
  Sample sample{.dialect = {.separator = separator,
                            .missing = {opening.missing.begin(), opening.missing.end()}}};
  std::vector<std::string_view> tokens;
  std::size_t counted = 0;
  std::size_t bytes = 0;
  while (at < opening.text.size() && !sample.sufficient) {
    const std::string_view rest = opening.text.substr(at);
    // Further down, #ff0000 or %20 may well be a row's first cell.
    const bool is_marked = rest.starts_with('#') || rest.starts_with('%');
    Record record{.begin = at, .is_comment = is_marked && (counted == 0 || rest.starts_with("# "))};
    std::size_t length =
        record.is_comment ? next_line(rest, 0) : record_length(rest, sample.dialect);
    if (length == 0 && !opening.complete && rest.size() < longest_record / 2) break;
    if (length == 0) length = next_line(rest, 0);
    record.end = at += length;
    if (split_record(without_line_end(rest.substr(0, length)), sample.dialect, tokens)) {
      if (tokens.size() > most_columns + 1) {
        opening.refuse(record.begin,
                       fmt::format("{} columns, and the limit is {}", tokens.size(), most_columns));
      }
      for (const auto token : tokens) record.cells.push_back(token_text(token, sample.dialect));
      if (filled_cells(record) == 0) continue;
    }
    if (!record.is_comment) {
      bytes += length;
      ++counted;
      sample.sufficient = counted == sampled_records ||
                          (counted >= fewest_sampled_records && bytes >= sampled_bytes);
    }
    sample.records.push_back(std::move(record));
  }
  sample.sufficient = sample.sufficient || opening.complete;
  measure_width(sample);
  return sample;
}

bool looks_like_names(const Record& top, std::span<const Record> below, const Dialect& dialect) {
  std::size_t numbers = 0;
  std::size_t words = 0;
  std::size_t missing_cells = 0;
  std::size_t words_over_numbers = 0;
  bool word_recurs = false;
  bool counts_from_zero = true;
  for (std::size_t column = 0; column < top.cells.size(); ++column) {
    const std::string& cell = top.cells[column];
    if (is_number(cell)) {
      counts_from_zero &= cell == std::to_string(numbers++);
      continue;
    }
    bool recurs = false;
    std::ptrdiff_t lead_of_numbers = 0;
    for (const Record& record : below) {
      if (column >= record.cells.size() || record.cells == top.cells) continue;
      lead_of_numbers += is_number(record.cells[column]) - is_word(record.cells[column], dialect);
      recurs |= record.cells[column] == cell;
    }
    if (!is_word(cell, dialect)) {
      // A header's first cell is empty above row numbers.
      missing_cells += !cell.empty() || (column > 0 && lead_of_numbers > 0);
      continue;
    }
    const bool names_label = roles::find_usual_label({&cell, 1}) &&
                             (lead_of_numbers > 0 || !roles::may_name_a_class(cell));
    if (names_label && !recurs) return true;
    ++words;
    word_recurs |= recurs;
    words_over_numbers += lead_of_numbers > 0;
  }
  if (words_over_numbers > numbers) return true;
  if (numbers == 0) return !word_recurs && words > 0 && missing_cells == 0;
  // pandas names the columns of a bare array 0, 1, 2 and so on.
  return numbers >= 3 && counts_from_zero && !word_recurs;
}

bool has_trailing_separator(std::span<const Record> records, std::size_t width) {
  return std::ranges::all_of(records, [&](const Record& record) {
    return record.cells.size() < width || record.cells[width - 1].empty();
  });
}

bool may_be_title(const Record& record, std::size_t width) {
  if (record.is_comment || record.cells.empty()) return true;
  if (is_number(record.cells.front())) return false;
  const std::size_t filled = filled_cells(record);
  if (filled == 1) return record.cells.size() == 1 || !record.cells.front().empty();
  const bool is_short = record.cells.size() < width || record.cells.back().empty();
  return is_short && filled < width && filled <= std::max<std::size_t>(2, width / 4);
}

// The record that names the columns. Titles and comments may come before it.
std::optional<std::size_t> find_names(Sample& sample) {
  const std::span<Record> records = sample.records;
  std::size_t top = 0;
  const std::size_t columns = sample.width - has_trailing_separator(records, sample.width);
  while (top + 1 < records.size() && may_be_title(records[top], columns)) ++top;
  // A title may have several separators. Only names above a row with numbers prove it to be one.
  std::size_t full = top;
  while (full + 1 < records.size() && records[full].cells.size() != sample.width) ++full;
  if (full + 1 < records.size() && std::ranges::any_of(records[full + 1].cells, is_number) &&
      looks_like_names(records[full], records.subspan(full + 1), sample.dialect)) {
    return full;
  }
  if (looks_like_names(records[top], records.subspan(top + 1), sample.dialect)) return top;
  if (top == 0 || filled_cells(records[top - 1]) != sample.width) return std::nullopt;
  // NumPy writes the names as a comment.
  Record above = records[top - 1];
  if (above.cells.front().starts_with("# ")) above.cells.front().erase(0, 2);
  if (!looks_like_names(above, records.subspan(top), sample.dialect)) return std::nullopt;
  records[top - 1] = std::move(above);
  return top - 1;
}

// The first record that is a row, where nothing names the columns. Only a line that cannot be a
// row is passed over, so that a damaged first row is reported.
std::size_t find_first_row(const Sample& sample) {
  const auto is_preamble = [&](const Record& record) {
    if (record.is_comment) {
      return record.cells.size() != sample.width || record.cells.front().starts_with("# ");
    }
    const std::size_t filled = filled_cells(record);
    return filled > 0 && is_word(record.cells.front(), sample.dialect) &&
           (record.cells.size() == 1 || 4 * filled <= sample.width + 1);
  };
  return std::find_if_not(sample.records.begin(), sample.records.end() - 1, is_preamble) -
         sample.records.begin();
}

// The cells of a record, each with the spaces that it has there.
Names with_padding(Names cells, std::string_view record, const Dialect& dialect) {
  std::vector<std::string_view> tokens;
  split_record(record, dialect, tokens);
  for (std::size_t column = 0; column < std::min(cells.size(), tokens.size()); ++column) {
    if (trim(tokens[column]) == cells[column]) cells[column] = tokens[column];
  }
  return cells;
}

// A first line that names most of the known columns needs no rows to confirm it, and in a pipe they
// may be long in coming.
std::optional<Sample> take_known_header(const TextStart& opening, std::size_t start) {
  const std::span<const std::string> known = opening.known_columns;
  if (known.empty()) return std::nullopt;
  TextStart first_line = opening;
  first_line.text = opening.text.substr(0, next_line(opening.text, start));
  Sample sample = take_sample(first_line, start, ',');
  if (sample.width == 0 || sample.records.front().is_comment) return std::nullopt;
  const Record& top = sample.records.front();
  const std::unordered_set<std::string_view> cells(top.cells.begin(), top.cells.end());
  const auto named = std::ranges::count_if(known, [&](const std::string& name) {
    return cells.contains(name) && is_word(name, sample.dialect);
  });
  if (2 * named <= std::ssize(known) || top.cells.back().empty() ||
      !looks_like_names(top, {}, sample.dialect)) {
    return std::nullopt;
  }
  return sample;
}

std::optional<Sample> take_best_sample(const TextStart& opening, std::size_t start) {
  if (std::optional<Sample> header = take_known_header(opening, start)) return header;
  // The earlier separator wins a tie, as commas also stand inside numbers and text.
  Sample best;
  for (const char separator : {'\t', ';', ','}) {
    Sample sample = take_sample(opening, start, separator);
    if (!sample.sufficient) return std::nullopt;
    if (best.width == 0 || sample.agreeing > best.agreeing) best = std::move(sample);
  }
  return best;
}

}  // namespace

std::optional<TextHeader> read_csv_header(const TextStart& opening, std::size_t start) {
  std::optional<Sample> sample = take_best_sample(opening, start);
  if (!sample) return std::nullopt;
  Sample& best = *sample;
  if (best.records.empty()) throw Error(fmt::format("{} is empty", opening.input));
  best.width = std::max<std::size_t>(best.width, 1);

  const std::optional<std::size_t> names =
      best.width > 1 ? find_names(best)
      : looks_like_names(best.records.front(), std::span(best.records).subspan(1), best.dialect)
          ? std::optional<std::size_t>(0)
          : std::nullopt;
  const std::size_t first = names ? *names : best.width > 1 ? find_first_row(best) : 0;
  const Record& top = best.records[first];
  if (top.cells.empty()) opening.refuse(top.begin, misplaced_quote);
  std::vector<std::string> cells = top.cells;
  // An analyst may write a note far down in a column that has no name.
  if (has_trailing_separator(std::span(best.records).subspan(first), cells.size()) &&
      !roles::is_batch(cells)) {
    cells.pop_back();
  }

  // Empty rows above the first are not among the records, and `apply` keeps them.
  const std::size_t preamble_end = first > 0 ? best.records[first - 1].end : start;
  TextHeader header{.bytes = names ? top.end : preamble_end};
  header.dialect.separator = best.dialect.separator;
  if (names) {
    const std::string_view record = opening.text.substr(top.begin, top.end - top.begin);
    header.spelt_names = with_padding(cells, without_line_end(record), header.dialect);
  }
  if (names && are_positions(cells) && first + 1 < best.records.size()) {
    header.first_row = best.records[first + 1].cells;
    header.first_row.resize(cells.size());
  }
  for (const std::string& cell : cells) header.fields.push_back({.name = names ? cell : ""});
  (names ? header.name_cells : header.first_row) = std::move(cells);
  return header;
}

}  // namespace leanset::io
