#include "base/text.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <charconv>
#include <iterator>

namespace leanset {
namespace {

bool is_signed_number(std::string_view text) {
  if (text.size() < 2 || (text[0] != '+' && text[0] != '-') ||
      (text[1] != '.' && !is_digit(text[1]))) {
    return false;
  }
  double value = 0;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data() + 1, end, value).ptr == end;
}

}  // namespace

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

bool looks_like_formula(std::string_view text) {
  constexpr std::string_view signs = "=+-@\t\r";
  const std::size_t start = text.find_first_not_of('\'');
  return start != std::string_view::npos && signs.find(text[start]) != std::string_view::npos &&
         text != "-" && !is_signed_number(text);
}

}  // namespace leanset
