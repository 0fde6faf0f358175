#include "io/text/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "leanset/error.hpp"

namespace leanset::io {
namespace {

std::string_view undouble_quotes(std::string_view inside, std::string& scratch) {
  if (inside.find('"') == std::string_view::npos) return inside;
  scratch.clear();
  for (std::size_t at = 0; at < inside.size(); at += inside[at] == '"' ? 2 : 1) {
    scratch += inside[at];
  }
  return scratch;
}

std::string_view remove_backslashes(std::string_view inside, std::string& scratch) {
  if (inside.find('\\') == std::string_view::npos) return inside;
  scratch.clear();
  for (std::size_t at = 0; at < inside.size(); ++at) {
    char c = inside[at];
    if (c == '\\' && at + 1 < inside.size()) {
      c = inside[++at];
      c = c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c;
    }
    scratch += c;
  }
  return scratch;
}

// Exports put an apostrophe before a cell that a spreadsheet would run as a formula.
std::string_view without_formula_guard(std::string_view text) {
  return text.substr(text.starts_with('\'') && looks_like_formula(text) ? 1 : 0);
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string_view token_text(std::string_view token, const Dialect& dialect, std::string& scratch) {
  std::string_view text = trim(token);
  if (text.size() >= 2 && dialect.opens_quote(text.front()) && text.back() == text.front()) {
    text = text.substr(1, text.size() - 2);
    text = dialect.format == Format::arff ? remove_backslashes(text, scratch)
                                          : undouble_quotes(text, scratch);
  }
  return dialect.format == Format::csv ? without_formula_guard(text) : text;
}

std::string token_text(std::string_view token, const Dialect& dialect) {
  std::string scratch;
  return std::string(token_text(token, dialect, scratch));
}

bool is_missing(std::string_view token, std::string_view text, const Dialect& dialect) {
  if (text.empty() || std::ranges::count(dialect.missing, text) > 0) return true;
  if (dialect.format == Format::arff) return trim(token) == "?";
  return text == "?" || text == "NA";
}

bool is_missing_time(std::string_view token, std::string_view text, const Dialect& dialect) {
  if (is_missing(token, text, dialect)) return true;
  if (is_digit(text.front())) return false;
  return trim(text).empty() || text == "NaT" || !std::isfinite(parse_number(text).value_or(0));
}

void refuse_line(std::string_view input, std::int64_t line, std::string_view cause) {
  throw Error(fmt::format("{}, line {}: {}", input, line, cause));
}

}  // namespace leanset::io
