#pragma once

#include <memory>
#include <string>

#include "leanset/data.hpp"
#include "leanset/results.hpp"
#include "parallel/communicator.hpp"

// Starting and sharing MPI, for a Python script that every rank runs.

namespace leanset::python {

/// Whether a launcher started this process. It refuses tasks that cannot reach each other.
bool is_launched();

/// Returns whether it had to start MPI, which the caller must then end.
bool start_mpi();
void end_mpi();
/// MPI_COMM_WORLD, as a handle such as mpi4py's `py2f` gives.
int world_handle();

/// Null if the communicator has one rank.
std::shared_ptr<const Communicator> adopt_handle(int handle);

/// Each rank gives all the rows of a frame, so frames that differ would give a wrong answer.
void require_same_columns(const Communicator& world, const Input& input, const std::string& name);

/// The root's results, for every rank. `path` names a file that each may write, on its own host.
/// `results` are null on the ranks that had no part in making them.
Results results_for_all(const std::shared_ptr<const Communicator>& ranks, const Results* results,
                        const std::string& path);

}  // namespace leanset::python
