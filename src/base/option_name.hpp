#pragma once

#include <string>
#include <string_view>

#include "leanset/error.hpp"

namespace leanset {

/// Names an option in a message, a note or a summary. It is marked, for the caller to spell.
std::string option_name(std::string_view name);

/// The text with each marked option spelt.
std::string spell_options(std::string_view text, const OptionSpelling& spelling);

/// Throws a UsageError unless `value` is finite and at least `least`.
void require_at_least(std::string_view option, double value, double least);

}  // namespace leanset
