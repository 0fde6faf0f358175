#pragma once

#include "leanset/context.hpp"

namespace leanset::cli {

/// Sends the context's notes and progress to standard error: a bar on a terminal, and occasional
/// plain lines in a log or under a launcher.
void show_on_console(Context& context);

}  // namespace leanset::cli
