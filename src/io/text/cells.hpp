#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the text of one cell means.

namespace leanset::io {

enum class Format { csv, arff, zeek };

struct Dialect {
  Format format = Format::csv;
  char separator = ',';
  /// Words for a missing cell, beside those that the format has.
  std::vector<std::string> missing;

  bool opens_quote(char c) const {
    return format != Format::zeek && (c == '"' || (c == '\'' && format == Format::arff));
  }
  bool operator==(const Dialect&) const = default;
};

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}
constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

inline bool is_whole(double number) {
  return number == std::floor(number);
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_byte_order_mark(std::string_view text);

/// A token, as it stands between separators, without its padding, quotes and escapes. The result
/// points into the token or into `scratch`.
std::string_view token_text(std::string_view token, const Dialect& dialect, std::string& scratch);
std::string token_text(std::string_view token, const Dialect& dialect);

/// `text` is the token's `token_text`.
bool is_missing(std::string_view token, std::string_view text, const Dialect& dialect);

/// A decimal number whose fraction follows `point`. NaN and the infinities count.
std::optional<double> parse_number(std::string_view text, char point = '.');
std::optional<double> parse_hexadecimal(std::string_view text);
/// The text, but 6 for 6.0, which pandas writes once a column has a missing cell.
std::string without_zero_fraction(std::string_view text);
/// Whether a number such as 1,234 may as well be a thousand as one.
bool may_group_thousands(std::string_view number);

/// Such as 1,234,567 or 12 983,5, which is read as a word.
bool is_grouped_number(std::string_view text);

/// With U+FFFD for each sequence that is not UTF-8.
std::string valid_utf8(std::string_view text);

/// Users' text for a message: quoted, cut short, and without control characters.
std::string shown(std::string_view text);
/// The first few, each as `shown` gives it.
std::string shown_list(const std::vector<std::string>& texts);

/// Throws an Error that starts with the file and the line.
[[noreturn]] void refuse_line(std::string_view input, std::int64_t line, std::string_view cause);

}  // namespace leanset::io
