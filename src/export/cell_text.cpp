#include "export/cell_text.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace leanset {
namespace {

bool is_one_of(char letter, std::string_view letters) {
  return std::ranges::find(letters, letter) != letters.end();
}

std::string csv_text(std::string_view text) {
  // Other readers guess the separator, take apostrophes for quotes, and skip comment lines.
  const auto is_special = [](char letter) { return is_one_of(letter, ",;\t\r\n\"'"); };
  const bool plain = std::ranges::none_of(text, is_special) && !is_one_of(text.front(), " #%") &&
                     text.back() != ' ' && text != "?";
  if (plain) return std::string(text);
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string arff_text(std::string_view text) {
  const auto is_special = [](char letter) {
    return static_cast<unsigned char>(letter) <= ' ' || is_one_of(letter, ",'\"\\%{}?");
  };
  if (std::ranges::none_of(text, is_special) && !looks_like_formula(text)) return std::string(text);
  constexpr std::string_view escaped = "\t\r\n'\"\\%";
  constexpr std::string_view escapes = "trn'\"\\%";
  std::string quoted = "'";
  for (const char letter : text) {
    const std::size_t place = escaped.find(letter);
    if (place != std::string_view::npos) quoted += '\\';
    quoted += place == std::string_view::npos ? letter : escapes[place];
  }
  return quoted + '\'';
}

}  // namespace

std::string cell_text(std::string_view text, ExportFormat format) {
  if (text.empty()) return format == ExportFormat::csv ? "" : "?";
  if (format == ExportFormat::arff) return arff_text(text);
  return looks_like_formula(text) ? csv_text("'" + std::string(text)) : csv_text(text);
}

}  // namespace leanset
