#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/count_text.hpp"
#include "base/printable.hpp"

namespace leanset {

// An undefined number is shown as "-".

/// The nearest count. A number beyond any count is shown as `format_general` does.
std::string format_rounded(double count);
/// "0.962"
std::string format_fixed(double value, int decimals = 3);
/// Three significant digits: "0.00123", "1.23e+07"
std::string format_general(double value);
/// 0.9284 as "92.84%"
std::string format_percent(double share, int decimals = 2);
/// "12 ms", "3.41 s", "2 min 05 s", "1 h 10 min"
std::string format_seconds(double seconds);
/// "75.0 MB"
std::string format_bytes(std::int64_t bytes);
/// "a", "a and b", "a, b and c"; beyond `most`, "a, b and 7 more"
std::string format_list(const std::vector<std::string>& items, std::size_t most = 20);

/// The columns that printable text takes on a terminal.
std::size_t text_width(std::string_view text);
/// Printable text of at most `width` columns, with an ellipsis in place of its middle if need be.
std::string shorten(std::string_view text, std::size_t width);

}  // namespace leanset
