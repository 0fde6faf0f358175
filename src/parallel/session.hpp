#pragma once

#include <functional>

#include "parallel/communicator.hpp"

namespace leanset {

enum ExitStatus : int { exit_done = 0, exit_failure = 1, exit_usage = 2, exit_resumable = 75 };

/// "--max-loss", "-k"
std::string flag_spelling(std::string_view option);

/// Runs `job` on all ranks under a launcher, and alone, without starting MPI, otherwise. Returns
/// the exit status. If any ranks throw, all of them end within seconds, and the lowest one's
/// message is printed once. Call it once in a process.
int run_session(const std::function<int(const Communicator&)>& job);

}  // namespace leanset
