#pragma once

#include <mpi.h>

#include <functional>
#include <memory>

#include "leanset/context.hpp"
#include "leanset/error.hpp"

namespace leanset {

/// The ranks of `comm`, for Context::ranks. They all call it together, and get a duplicate of
/// `comm`, so the caller's own messages are safe. The caller starts and ends MPI. A workflow starts
/// threads but calls MPI only from the thread that called it, so MPI_THREAD_FUNNELED is enough.
///
/// If a rank fails, a workflow throws on every rank, once all have come to the end of the step in
/// hand. If that takes more than a few seconds, `give_up` is called on the failed rank, the lowest
/// first, and may call MPI_Abort. If it returns, the wait goes on.
std::shared_ptr<const Communicator> adopt_ranks(
    MPI_Comm comm, std::function<void(const Error& error)> give_up = {});

}  // namespace leanset
