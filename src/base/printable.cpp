#include "base/printable.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <cstdint>

namespace leanset {
namespace {

/// Line separators and the marks that reorder text count too: they could disguise a name.
bool is_control(char32_t point) {
  return point < 0x20 || (point >= 0x7f && point < 0xa0) || (point >= 0x2028 && point <= 0x202e) ||
         (point >= 0x2066 && point <= 0x2069) || point == 0xfffe || point == 0xffff;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (auto next = text.begin(); next != text.end();) {
    const auto invalid = utf8::find_invalid(next, text.end());
    while (next != invalid) {
      const auto start = next;
      const std::uint32_t point = utf8::unchecked::next(next);
      if (!is_control(point)) {
        shown.append(start, next);
      } else {
        shown += point < 0x80 ? fmt::format("\\x{:02x}", point) : fmt::format("\\u{:04x}", point);
      }
    }
    if (next != text.end()) shown += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(*next++));
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
    shown += printable(text.substr(0, end)) + '\n';
  }
  return shown + printable(text);
}

}  // namespace leanset
