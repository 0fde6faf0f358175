#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

// Numbers as data files write them.

namespace leanset {

inline bool is_whole(double number) {
  return number == std::floor(number);
}

/// A decimal number whose fraction follows `point`. NaN and the infinities count.
std::optional<double> parse_number(std::string_view text, char point = '.');
std::optional<double> parse_hexadecimal(std::string_view text);
/// A number in any form that a cell may have: decimal, hexadecimal, or scaled as in nfdump's 2.1 M.
std::optional<double> parse_cell_number(std::string_view text, char point = '.');
/// The 2.1 of 2.1 M. Other text stays whole.
std::string_view without_scale(std::string_view text);
/// The text, but 6 for 6.0, which pandas writes once a column has a missing cell.
std::string without_zero_fraction(std::string_view text);
/// Whether a number such as 1,234 may as well be a thousand as one.
bool may_group_thousands(std::string_view number);

/// Such as 1,234,567 or 12 983,5, which is read as a word.
bool is_grouped_number(std::string_view text);
/// Such as (12.5), 12.5- or 12.5%, as a spreadsheet may show a number. It is read as a word.
bool is_formatted_number(std::string_view text);

/// The shortest text that reads back as the number. A whole one below 10^15 has no exponent.
std::string number_text(double number);

}  // namespace leanset
