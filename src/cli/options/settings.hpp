#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/options/option.hpp"

namespace leanset::cli {

/// What a command line or a job file gave, as text, by each option's key. A list's items are apart.
using Settings = std::map<std::string, std::vector<std::string>>;

/// The items in a value as it was typed: a list splits at commas, unless it is of files.
std::vector<std::string> split_items(const Option& option, const std::string& text);

/// Checks the settings and puts them in the options' targets.
void assign(const Options& options, const Settings& settings);

/// The option's present value, as `assign` would take it. Empty if it has none.
std::vector<std::string> texts_of(const Option& option);

}  // namespace leanset::cli
