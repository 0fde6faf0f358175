#include "base/number_text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

#include "base/text.hpp"

namespace leanset {
namespace {

constexpr std::string_view typeset_minus = "\u2212";

std::string_view without_minus(std::string_view text) {
  if (text.starts_with(typeset_minus)) return text.substr(typeset_minus.size());
  return text.substr(text.starts_with('-') ? 1 : 0);
}

}  // namespace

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
  if (!text.starts_with("0x") && !text.starts_with("0X")) return std::nullopt;
  const char* const end = text.data() + text.size();
  std::uint64_t number = 0;
  const auto parsed = std::from_chars(text.data() + 2, end, number, 16);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return static_cast<double>(number);
}

// The space is required, since 4G and 5G are names.
std::string_view without_scale(std::string_view text) {
  constexpr std::string_view scales = "kKMGT";
  const bool is_scaled =
      text.size() > 2 && text[text.size() - 2] == ' ' && scales.find(text.back()) != scales.npos;
  return text.substr(0, text.size() - (is_scaled ? 2 : 0));
}

std::optional<double> parse_cell_number(std::string_view text, char point) {
  if (const std::optional<double> number = parse_number(text, point)) return number;
  text = trim(text);
  const std::string_view digits = without_scale(text);
  const bool has_typeset_minus = digits.starts_with(typeset_minus);
  if (digits == text && !has_typeset_minus) return parse_hexadecimal(text);
  std::string plain(trim(digits));
  if (has_typeset_minus) plain.replace(0, typeset_minus.size(), "-");
  if (digits != text) {
    // With an exponent the number is rounded once. A product would miss whole numbers.
    const char scale = text.back();
    plain += scale == 'T' ? "e12" : scale == 'G' ? "e9" : scale == 'M' ? "e6" : "e3";
  }
  return parse_number(plain, point);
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
  number = without_minus(number);
  const std::size_t mark = number.find_first_of(",.");
  return mark >= 1 && mark <= 3 && number.size() == mark + 4 && number.front() != '0' &&
         std::ranges::all_of(number.substr(mark + 1), is_digit);
}

bool is_grouped_number(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  text = without_minus(text);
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

bool is_formatted_number(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
  } else if (text.ends_with('-') || text.ends_with('%')) {
    text.remove_suffix(1);
  } else {
    return false;
  }
  return parse_cell_number(text) || parse_cell_number(text, ',') || is_grouped_number(text);
}

std::string number_text(double number) {
  return fmt::to_string(number + 0.0);  // -0 + 0 is 0
}

}  // namespace leanset
