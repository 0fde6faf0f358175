#pragma once

#include <memory>
#include <vector>

#include "cli/command.hpp"

namespace leanset::cli {

std::vector<std::unique_ptr<Command>> all_commands();

// Each is defined in its own file under commands/, and listed in commands.cpp.
std::unique_ptr<Command> inspect_command();
std::unique_ptr<Command> audit_command();
std::unique_ptr<Command> curve_command();
std::unique_ptr<Command> forecast_command();
std::unique_ptr<Command> evaluate_command();
std::unique_ptr<Command> pick_command();
std::unique_ptr<Command> predict_command();
std::unique_ptr<Command> rank_command();
std::unique_ptr<Command> reduce_command();
std::unique_ptr<Command> apply_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> report_command();
std::unique_ptr<Command> synth_command();

}  // namespace leanset::cli
