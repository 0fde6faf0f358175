#pragma once

#include <memory>

#include "cli/command.hpp"

namespace leanset::cli {

// Each command's file defines its function, such as `std::unique_ptr<Command> report_command()`,
// and commands.cpp lists them.

}  // namespace leanset::cli
