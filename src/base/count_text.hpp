#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace leanset {

/// "494,021"
std::string format_count(std::int64_t count);
/// "1 row", "5,000 rows"
std::string format_count(std::int64_t count, std::string_view one, std::string_view many);

}  // namespace leanset
