#pragma once

#include <string>
#include <string_view>

#include "leanset/error.hpp"

/// Names an option in a message, a note or a summary, for the caller to spell. It is a macro so
/// that it can be part of a format string. Unicode reserves the two marks for such internal use.
#define OPTION(name) "\uFDD0" name "\uFDD1"

namespace leanset {

/// The text with each OPTION spelt.
std::string spell_options(std::string_view text, const OptionSpelling& spelling);

/// Throws a UsageError unless `value` is finite and at least `least`. `option` is an OPTION.
void require_at_least(std::string_view option, double value, double least);

}  // namespace leanset
