#include "io/text/records.hpp"

#include <algorithm>

namespace leanset::io {
namespace {

bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}

bool is_padding(char c, const Dialect& dialect) {
  return (c == ' ' || c == '\t') && c != dialect.separator;
}

// A quote in the middle of a cell, as in 3.5", is just a character.
bool starts_cell(std::string_view text, std::size_t at, const Dialect& dialect) {
  while (at > 0 && is_padding(text[at - 1], dialect)) --at;
  return at == 0 || text[at - 1] == dialect.separator;
}

bool may_span_lines(std::string_view lines, const Dialect& dialect) {
  return dialect.format == Format::csv && lines.find('"') != npos;
}

}  // namespace

std::size_t next_line(std::string_view text, std::size_t from) {
  // In steps, so that a file with no LF is not searched to its end for each line.
  constexpr std::size_t step = 1024;
  for (; from < text.size(); from += step) {
    const std::string_view part = text.substr(from, step);
    const std::size_t feed = part.find('\n');
    const std::size_t end = std::min(feed, part.substr(0, feed).find('\r'));
    if (end != npos) return from + end + (text.substr(from + end, 2) == "\r\n" ? 2 : 1);
  }
  return text.size();
}

std::string_view whole_lines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  while (!text.empty() && !is_line_end(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_line_end(std::string_view record) {
  while (!record.empty() && is_line_end(record.back())) record.remove_suffix(1);
  return record;
}

std::size_t skip_quoted(std::string_view text, std::size_t open, const Dialect& dialect) {
  const char quote = text[open];
  const bool backslashes = dialect.format == Format::arff;
  for (std::size_t at = open + 1; at < text.size(); ++at) {
    if (text[at] == quote) {
      if (backslashes || at + 1 == text.size() || text[at + 1] != quote) return at + 1;
      ++at;
    } else if (backslashes && text[at] == '\\') {
      ++at;
    }
  }
  return npos;
}

std::size_t record_length(std::string_view lines, const Dialect& dialect) {
  std::size_t end = next_line(lines, 0);
  if (dialect.format != Format::csv) return end;
  for (std::size_t at = 0; (at = lines.substr(0, end).find('"', at)) != npos;) {
    at = starts_cell(lines, at, dialect) ? skip_quoted(lines, at, dialect) : at + 1;
    if (at == npos) return 0;
    if (at >= end) end = next_line(lines, at);
  }
  return end;
}

std::string_view whole_records(std::string_view lines, std::size_t reach, const Dialect& dialect) {
  if (reach == 0) return lines.substr(0, 0);
  const std::string_view guess = lines.substr(0, next_line(lines, reach - 1));
  if (!may_span_lines(guess, dialect)) return guess;
  std::size_t end = 0;
  for (std::size_t length = 1; length > 0 && end < guess.size(); end += length) {
    length = record_length(lines.substr(end), dialect);
  }
  return lines.substr(0, end);
}

std::string_view first_records(std::string_view lines, std::int64_t count, const Dialect& dialect) {
  std::size_t end = 0;
  for (std::size_t length = 1; length > 0 && count > 0; end += length, --count) {
    length = record_length(lines.substr(end), dialect);
  }
  return lines.substr(0, end);
}

bool split_record(std::string_view record, const Dialect& dialect,
                  std::vector<std::string_view>& tokens) {
  tokens.clear();
  const auto skip_padding = [&](std::size_t at) {
    while (at < record.size() && is_padding(record[at], dialect)) ++at;
    return at;
  };
  for (std::size_t start = 0;;) {
    std::size_t at = skip_padding(start);
    if (at < record.size() && dialect.opens_quote(record[at])) {
      at = skip_quoted(record, at, dialect);
      if (at == npos) return false;
      at = skip_padding(at);
      if (at < record.size() && record[at] != dialect.separator) return false;
    }
    while (at < record.size() && record[at] != dialect.separator) ++at;
    tokens.emplace_back(record.data() + start, at - start);
    if (at == record.size()) return true;
    start = at + 1;
  }
}

void split_at_blanks(std::string_view text, const Dialect& dialect,
                     std::vector<std::string_view>& tokens) {
  for (text = trim(text); !text.empty(); text = trim(text.substr(tokens.back().size()))) {
    std::size_t end = dialect.opens_quote(text.front()) ? skip_quoted(text, 0, dialect) : 0;
    while (end < text.size() && !is_blank(text[end])) ++end;
    tokens.push_back(text.substr(0, end));
  }
}

std::size_t find_unquoted(std::string_view text, char wanted) {
  if (text.find(wanted) == npos) return npos;
  const Dialect arff{.format = Format::arff};
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == wanted) return at;
    const bool starts =
        at == 0 || is_blank(text[at - 1]) || text[at - 1] == ',' || text[at - 1] == '{';
    at = starts && arff.opens_quote(text[at]) ? skip_quoted(text, at, arff) : at + 1;
  }
  return npos;
}

}  // namespace leanset::io
