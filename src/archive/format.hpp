#pragma once

#include <cstdint>

namespace leanset {

/// The format that is written. Every earlier one is read too.
inline constexpr std::int64_t format_version = 2;
inline constexpr const char* format_version_name = "format_version";
/// The attribute of a dataset that is read only on demand.
inline constexpr const char* bulk_mark = "bulk";

}  // namespace leanset
