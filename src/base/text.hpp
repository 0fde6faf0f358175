#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace leanset {

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}
constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// With U+FFFD for each sequence that is not UTF-8.
std::string valid_utf8(std::string_view text);

/// Users' text for a message: quoted, cut short, and without control characters.
std::string shown(std::string_view text);
/// The first few, each as `shown` gives it.
std::string shown_list(const std::vector<std::string>& texts);

/// Whether a spreadsheet would run the text, less any leading apostrophes, as a formula. In CSV,
/// writing puts one more apostrophe before such text, and reading takes one away.
bool looks_like_formula(std::string_view text);

}  // namespace leanset
