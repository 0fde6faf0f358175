#pragma once

#include <functional>

#include "parallel/communicator.hpp"

namespace leanset {

/// The MPI half of run_on_ranks. `comm` is from adopt_ranks, and has several ranks.
void run_on_processes(const Communicator& comm, const std::function<bool()>& should_stop,
                      const std::function<void(const Communicator&)>& job);

}  // namespace leanset
