#pragma once

#include <cstddef>
#include <cstdint>

namespace leanset::io {

inline constexpr std::size_t most_columns = 100'000;
/// In bytes: of a row, and of all that comes before the first row.
inline constexpr std::size_t longest_record = std::size_t{16} << 20;
/// Of all rows together, so that every count is exact as a double.
inline constexpr std::int64_t most_weight = std::int64_t{1} << 53;

}  // namespace leanset::io
