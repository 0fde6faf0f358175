#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/header.hpp"

// Columns that would let a classifier memorise the capture, or hand it the answer.

namespace leanset::io {

namespace reason {
inline constexpr std::string_view row_number = "a row number";
inline constexpr std::string_view address = "an IP or MAC address";
inline constexpr std::string_view timestamp = "a timestamp";
inline constexpr std::string_view second_label = "a second label";
}  // namespace reason

/// The column whose name is the most usual for a label, if any is.
std::optional<std::size_t> find_usual_label(std::span<const std::string> names);

/// Why the column's name, type or layout says that it is no feature; empty if none does.
std::string reason_to_leave_out(const Header& header, std::size_t column);

bool is_address(std::string_view value);

}  // namespace leanset::io
