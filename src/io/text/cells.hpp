#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/number_text.hpp"
#include "base/text.hpp"

// What the text of one cell means.

namespace leanset::io {

/// Text that is `verbatim` has no quotes or escapes, and otherwise means what it does in CSV.
enum class Format { csv, arff, zeek, verbatim };

struct Dialect {
  Format format = Format::csv;
  char separator = ',';
  /// Words for a missing cell, beside those that the format has.
  std::vector<std::string> missing;
  /// The word for a value that is empty but not missing, if the file declares one.
  std::string empty_mark;

  bool opens_quote(char c) const {
    return format == Format::arff ? c == '"' || c == '\'' : format == Format::csv && c == '"';
  }
  bool operator==(const Dialect&) const = default;
};

/// The category of such a value. An empty word would stand for a missing cell.
inline constexpr std::string_view empty_value = "(empty)";

std::string_view without_byte_order_mark(std::string_view text);

/// A token, as it stands between separators, without its padding, quotes and escapes. The result
/// points into the token or into `scratch`.
std::string_view token_text(std::string_view token, const Dialect& dialect, std::string& scratch);
std::string token_text(std::string_view token, const Dialect& dialect);

/// `text` is the token's `token_text`.
bool is_missing(std::string_view token, std::string_view text, const Dialect& dialect);
/// The same for a time, which pandas may also give as NaT or NaN.
bool is_missing_time(std::string_view token, std::string_view text, const Dialect& dialect);

/// Throws an Error that starts with the file and the line.
[[noreturn]] void refuse_line(std::string_view input, std::int64_t line, std::string_view cause);

}  // namespace leanset::io
