#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/text/header.hpp"

// Columns that would let a classifier memorise the capture, or hand it the answer.

namespace leanset::io {

namespace reason {
inline constexpr std::string_view row_number = "a row number";
inline constexpr std::string_view address = "an IP or MAC address";
inline constexpr std::string_view timestamp = "a timestamp";
inline constexpr std::string_view second_label = "a second label";
}  // namespace reason

/// With fewer rows than this, a column's values prove nothing about its role.
inline constexpr std::int64_t fewest_to_judge = 20;

/// The column whose name is the most usual for a label, if any is.
std::optional<std::size_t> find_usual_label(std::span<const std::string> names);

/// Why the column's name, type or layout says that it is no feature; empty if none does.
std::string reason_to_leave_out(const Header& header, std::size_t column);

/// Whether a label's usual name, such as "attack", is also a usual name of a class.
bool may_name_a_class(std::string_view name);
/// Whether the name alone shows a label, in whatever encoding: `Label_enc`, `attack_num`.
bool is_label_name(std::string_view name);
/// Whether the name would suit a label, but also a feature: `y`, `result`.
bool hints_at_label(std::string_view name);
/// False if the column would be left out as something other than a label.
bool may_be_label(const Header& header, std::size_t column);

bool is_address(std::string_view value);

}  // namespace leanset::io
