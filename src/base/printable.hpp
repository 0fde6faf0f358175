#pragma once

#include <string>
#include <string_view>

namespace leanset {

/// Valid UTF-8 that only prints: control characters and stray bytes become escapes such as \x1b.
std::string printable(std::string_view text);
/// The same, but line ends stay.
std::string printable_lines(std::string_view text);

}  // namespace leanset
