#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <vector>

#include "leanset/parallel/communicator.hpp"

namespace leanset {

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

/// Waits for all ranks, and throws PeerFailed if one of them has failed.
void check_peers(Communicator::State& state);

/// Polls until `ready`. A long wait sleeps between polls, to leave the core to ranks that work.
void wait_until(Communicator::State& state, const std::function<bool()>& ready);

double cpu_seconds();

}  // namespace leanset
