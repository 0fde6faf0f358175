#include "cli/commands.hpp"

namespace leanset::cli {

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  // In the order that `--help` shows them.
  commands.push_back(inspect_command());
  commands.push_back(audit_command());
  commands.push_back(curve_command());
  commands.push_back(forecast_command());
  commands.push_back(evaluate_command());
  commands.push_back(pick_command());
  commands.push_back(predict_command());
  commands.push_back(rank_command());
  commands.push_back(reduce_command());
  commands.push_back(apply_command());
  commands.push_back(compare_command());
  commands.push_back(report_command());
  commands.push_back(synth_command());
  return commands;
}

}  // namespace leanset::cli
