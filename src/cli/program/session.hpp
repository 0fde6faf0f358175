#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "leanset/context.hpp"

namespace leanset::cli {

enum ExitStatus : std::uint8_t {
  exit_done = 0,
  exit_failure = 1,
  exit_usage = 2,
  exit_resumable = 75
};

/// "--max-loss", "-k"
std::string flag_spelling(std::string_view option);

/// What a command needs from the process, for its Context.
struct Session {
  /// The launcher's ranks, if it started several.
  std::shared_ptr<const Communicator> ranks;
  /// Empty unless the run is resumable.
  std::function<bool()> should_stop;
};

/// Runs `job` on all ranks under a launcher, and alone, without starting MPI, otherwise. Returns
/// the exit status. If any ranks throw, all of them end within seconds, and the lowest one's
/// message is printed once. Call it once in a process.
int run_session(bool is_resumable,
                const std::function<void(const Session&, const Communicator& world)>& job);

}  // namespace leanset::cli
