#pragma once

namespace leanset {

/// Ends the name of a column of bin numbers. The reader knows a reduction's export by it.
inline constexpr const char* bin_suffix = "_bin";

}  // namespace leanset
