#include "io/text/cells.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>

#include "io/cell_text.hpp"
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

std::optional<double> parse_number(std::string_view text, char point) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const begin = text.data();
  const char* const end = begin + text.size();
  double number = 0;
  const auto parsed = fast_float::from_chars_advanced(
      begin, end, number, fast_float::parse_options(fast_float::chars_format::general, point));
  if (parsed.ec == std::errc::invalid_argument || parsed.ptr != end) return std::nullopt;
  return number;
}

std::optional<double> parse_hexadecimal(std::string_view text) {
  if (!text.starts_with("0x")) return std::nullopt;
  const char* const end = text.data() + text.size();
  std::uint64_t number = 0;
  const auto parsed = std::from_chars(text.data() + 2, end, number, 16);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return static_cast<double>(number);
}

std::string without_zero_fraction(std::string_view text) {
  const std::size_t point = text.find('.');
  if (point == std::string_view::npos || text.ends_with('.') || !is_digit(text[point + 1])) {
    return std::string(text);
  }
  const double number = parse_number(text).value_or(0.5);
  return is_whole(number) && std::abs(number) < 1e15 ? fmt::format("{:.0f}", number + 0.0)
                                                     : std::string(text);
}

bool may_group_thousands(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const std::size_t mark = number.find_first_of(",.");
  return mark >= 1 && mark <= 3 && number.size() == mark + 4 && number.front() != '0' &&
         std::ranges::all_of(number.substr(mark + 1), is_digit);
}

bool is_grouped_number(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t lead = text.find_first_not_of(digits);
  if (lead < 1 || lead > 3) return false;
  text.remove_prefix(lead);
  constexpr std::array<std::string_view, 6> marks = {",", ".", " ", "'", "\u00a0", "\u202f"};
  const std::string_view mark = text.substr(0, text.find_first_of(digits));
  std::size_t groups = 0;
  for (; text.starts_with(mark); ++groups, text.remove_prefix(mark.size() + 3)) {
    if (std::min(text.find_first_not_of(digits, mark.size()), text.size()) != mark.size() + 3)
      return false;
  }
  const bool has_fraction = text.size() > 1 && (text.front() == '.' || text.front() == ',') &&
                            std::ranges::all_of(text.substr(1), is_digit);
  // Four groups parted by points may be an address.
  return std::ranges::count(marks, mark) > 0 && (text.empty() || has_fraction) &&
         (mark != "." || groups != 3 || has_fraction);
}

std::string valid_utf8(std::string_view text) {
  if (utf8::is_valid(text.begin(), text.end())) return std::string(text);
  // utfcpp throws on a sequence that the end of the text cuts short, so the text goes on a little.
  const std::string padded = std::string(text) + ' ';
  std::string valid;
  utf8::replace_invalid(padded.begin(), padded.end(), std::back_inserter(valid));
  valid.pop_back();
  return valid;
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 60;
  const std::string escaped = fmt::format("{:?}", valid_utf8(text.substr(0, longest)));
  return fmt::format("'{}{}'", escaped.substr(1, escaped.size() - 2),
                     text.size() > longest ? "..." : "");
}

std::string shown_list(const std::vector<std::string>& texts) {
  constexpr std::size_t most = 8;
  std::string list;
  for (std::size_t index = 0; index < std::min(texts.size(), most); ++index) {
    list += (index > 0 ? ", " : "") + shown(texts[index]);
  }
  return texts.size() > most ? fmt::format("{} and {} more", list, texts.size() - most) : list;
}

void refuse_line(std::string_view input, std::int64_t line, std::string_view cause) {
  throw Error(fmt::format("{}, line {}: {}", input, line, cause));
}

}  // namespace leanset::io
