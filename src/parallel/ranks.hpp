#pragma once

#include <functional>

#include "leanset/context.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// Runs `job` on each of the context's MPI ranks or threads. The caller's thread is one of them,
/// and among threads it is the root. If any ranks throw, all end, and the lowest one's error is
/// thrown to every caller. Once the context asks for a stop, that error is Stopped. Threads pass
/// on the exception itself. Processes make a copy of the same kind, Error, UsageError or Stopped,
/// which names the rank and its host unless all failed. Calls may nest.
void run_on_ranks(const Context& context, const std::function<void(const Communicator&)>& job);

}  // namespace leanset
