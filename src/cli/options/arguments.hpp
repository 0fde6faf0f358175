#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/options/settings.hpp"

namespace leanset::cli {

/// What `--help` says of a command.
struct About {
  std::string name;
  /// In lower case, with no full stop.
  std::string summary;
  /// A whole command line: "leanset curve flows.csv -o curve.h5".
  std::string example;
};

/// The arguments after a command's name. Nothing, if they ask for help.
std::optional<Settings> parse_arguments(const About& about, const Options& options,
                                        std::vector<std::string> arguments);

std::string command_help(const About& about, const Options& options);

}  // namespace leanset::cli
