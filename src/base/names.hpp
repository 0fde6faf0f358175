#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace leanset {

/// With the ASCII letters in lower case, in any locale.
std::string lower_case(std::string_view text);

/// Only the ASCII letters and digits, in lower case: the form in which names match loosely.
std::string loose_name(std::string_view name);

/// The name that is equal to `wanted`, or else the only one that matches it loosely.
std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view wanted);

/// As `find_name`, but throws a UsageError that suggests the nearest name. `context` is the option,
/// and `kind` is what the names are ("class").
std::size_t require_name(std::span<const std::string> names, std::string_view wanted,
                         std::string_view context, std::string_view kind);

/// "did you mean 'X'?" if a name is near, else the first few names.
std::string suggest_name(std::span<const std::string> names, std::string_view wanted);

}  // namespace leanset
