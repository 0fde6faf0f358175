#pragma once

#include <functional>
#include <string>

#include "leanset/context.hpp"

namespace leanset::cli {

struct Screen {
  std::function<void(const std::string& text)> write;
  /// Whether a carriage return lets a line be drawn again.
  bool redraws = false;
};

Screen standard_error();

/// Sends the context's notes and progress to the screen: a bar on a terminal or in a notebook, and
/// occasional plain lines in a log or under a launcher.
void show_on_console(Context& context, Screen screen);

}  // namespace leanset::cli
