#pragma once

#include <cstdio>
#include <string_view>

#include "leanset/parallel/monitor.hpp"

namespace leanset::cli {

/// Sends the monitor's notes and progress to standard error: a bar on a terminal, and occasional
/// plain lines in a log.
void show_on_console(Monitor& monitor);

/// Writes results, and throws if they could not be written.
void print(std::FILE* stream, std::string_view text);

}  // namespace leanset::cli
