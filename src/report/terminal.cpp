#include "report/terminal.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include "report/text.hpp"

namespace leanset {
namespace {

constexpr std::string_view gap = "  ";

/// `lead` starts the first line, and the others are indented as far. So they are past the number of
/// a paragraph that starts like "2. ".
std::string wrap(const std::string& paragraph, std::string_view lead) {
  const std::size_t digits = paragraph.find_first_not_of("0123456789");
  if (lead.empty() && digits > 0 && digits <= 2 && paragraph.compare(digits, 2, ". ") == 0) {
    return wrap(paragraph.substr(digits + 2), paragraph.substr(0, digits + 2));
  }
  std::string text(lead);
  std::size_t column = lead.size();
  std::istringstream words(printable(paragraph));
  for (std::string word; std::getline(words, word, ' ');) {
    const std::size_t width = text_width(word);
    if (column > lead.size() && column + 1 + width > line_width) {
      text.append("\n").append(lead.size(), ' ');
      column = lead.size();
    } else if (column > lead.size()) {
      text += ' ';
      ++column;
    }
    text += word;
    column += width;
  }
  return text + '\n';
}

std::vector<std::size_t> column_widths(const TextTable& table) {
  std::vector<std::size_t> widths;
  const auto widen = [&](const std::vector<std::string>& cells) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t column = 0; column < cells.size(); ++column) {
      widths[column] = std::max(widths[column], text_width(cells[column]));
    }
  };
  widen(table.header);
  std::ranges::for_each(table.rows, widen);
  return widths;
}

std::string align(const TextTable& table, std::string_view indent) {
  const std::vector<std::size_t> widths = column_widths(table);
  const std::vector<bool> numeric = table.numeric_columns();
  std::string text;
  const auto add_line = [&](const std::vector<std::string>& cells) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string padding(widths[column] - text_width(cells[column]), ' ');
      const std::string cell = printable(cells[column]);
      text.append(column == 0 ? indent : gap);
      text.append(numeric[column] ? padding + cell : cell + padding);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  };
  if (!table.header.empty()) add_line(table.header);
  std::ranges::for_each(table.rows, add_line);
  return text;
}

std::size_t count_names(const TextTable& table) {
  std::set<std::string> names;
  for (const auto& cells : table.rows) {
    if (!cells.empty()) names.insert(cells.front());
  }
  return names.size();
}

/// Shortens the names in the first column until the table fits a line, unless two would look alike.
TextTable fit_to_line(const TextTable& table) {
  constexpr std::size_t shortest_name = 20;
  const std::size_t width = table_width(table);
  if (width <= line_width) return table;
  const std::size_t longest = column_widths(table).front();
  const std::size_t room = longest - std::min(longest, width - line_width);
  TextTable fitted = table;
  for (auto& cells : fitted.rows) {
    if (!cells.empty()) cells.front() = shorten(cells.front(), std::max(room, shortest_name));
  }
  return count_names(fitted) == count_names(table) ? fitted : table;
}

/// An empty line stands before a heading, and on both sides of a table that follows no heading.
std::string show(const std::vector<Summary::Item>& items, std::string_view lead) {
  std::string text;
  Summary::Kind previous = Summary::Kind::heading;
  for (const Summary::Item& item : items) {
    const bool is_heading = item.kind == Summary::Kind::heading;
    const bool is_table = item.kind == Summary::Kind::table;
    const bool stands_apart = is_table || previous == Summary::Kind::table;
    if (!text.empty() && (is_heading || (stands_apart && previous != Summary::Kind::heading))) {
      text += '\n';
    }
    if (is_heading) {
      text += printable(item.text) + '\n';
    } else {
      text += is_table ? align(item.table, lead) : wrap(item.text, lead);
    }
    previous = item.kind;
  }
  return text;
}

}  // namespace

std::size_t table_width(const TextTable& table) {
  const std::vector<std::size_t> widths = column_widths(table);
  if (widths.empty()) return 0;
  return std::reduce(widths.begin(), widths.end()) + gap.size() * (widths.size() - 1);
}

std::vector<bool> TextTable::numeric_columns() const {
  std::vector<bool> numeric(header.size(), true);
  for (const auto& cells : rows) {
    numeric.resize(std::max(numeric.size(), cells.size()), true);
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::size_t start = cells[column].find_first_not_of("+-<>~( ");
      if (start == std::string::npos) continue;
      if (cells[column][start] < '0' || cells[column][start] > '9') numeric[column] = false;
    }
  }
  return numeric;
}

std::string to_text(const Summary& summary, Details details) {
  std::vector<Summary::Item> answers = summary.answers;
  for (Summary::Item& item : answers) item.table = fit_to_line(item.table);
  std::string text = show(answers, "");
  const bool ends_in_table = !answers.empty() && answers.back().kind == Summary::Kind::table;
  if (ends_in_table && !summary.caveats.empty()) text += '\n';
  text += show(summary.caveats, "- ");
  if (summary.items.empty() || (details == Details::hidden && !answers.empty())) return text;
  return text + (text.empty() ? "" : "\n") + show(summary.items, "  ");
}

}  // namespace leanset
