#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/settings.hpp"

namespace leanset::cli {

/// The arguments after a command's name. Nothing, if they ask for help.
std::optional<Settings> parse_arguments(const Command::About& about, const Options& options,
                                        std::vector<std::string> arguments);

std::string command_help(const Command::About& about, const Options& options);

}  // namespace leanset::cli
