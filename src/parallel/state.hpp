#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "parallel/communicator.hpp"

// No call to MPI has its result checked: under the default error handler, which the communicators
// that we make inherit, a failed call ends the job with MPI's own message.

namespace leanset {

/// A message on its way.
struct Letter {
  std::vector<std::int64_t> values;
  int tag = 0;
  MPI_Request request = MPI_REQUEST_NULL;
};

struct Communicator::State {
  /// Null for a process alone.
  MPI_Comm ranks = MPI_COMM_NULL;
  /// For roll calls only, so that a rank that has failed can answer one at any point.
  MPI_Comm roll_call = MPI_COMM_NULL;
  int rank = 0;
  int size = 1;
  std::vector<std::vector<int>> nodes{{0}};
  std::size_t node = 0;
  /// MPI counts are ints, so longer messages travel in pieces.
  std::size_t piece_bytes = std::size_t{1} << 30;
  Traffic traffic;
  /// They are kept here since MPI goes on using them while a rank unwinds from an error.
  std::deque<Letter> outbox;
  std::vector<std::deque<Letter>> inboxes;  ///< [sender]

  std::size_t integers_in_piece() const {
    return std::max<std::size_t>(1, piece_bytes / sizeof(std::int64_t));
  }
};

/// Unwinds a rank because another has failed. It is no std::exception, so that only the session
/// catches it.
struct PeerFailed {
  int status;
};

/// Each field is reduced to its minimum over the ranks.
struct RollCall {
  int lowest_failed_rank;
  int all_failed;
  int negated_status;
};

/// Returns false if `give_up` says so before every rank has answered.
bool call_roll(Communicator::State& state, RollCall& answers, const std::function<bool()>& give_up);

/// Polls until `ready`. A long wait sleeps between polls, to leave the core to ranks that work.
void wait_until(Communicator::State& state, const std::function<bool()>& ready);

/// One of `parts` even, contiguous parts of `count` items.
Run even_part(std::uint64_t count, std::size_t part, std::size_t parts);

double cpu_seconds();

}  // namespace leanset
