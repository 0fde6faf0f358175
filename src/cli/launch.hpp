#pragma once

namespace leanset::cli {

// What the environment says of how this process was started. LEANSET_MPI overrides it.

/// MPI takes longer to start than a small job does, so it is not started for one rank.
bool should_start_mpi();

/// For a process that has found no other rank. Tasks that know nothing of each other would each do
/// the whole job, and race for its output, so this throws a UsageError. It does so for a wrong
/// LEANSET_MPI too.
void refuse_lone_tasks();

/// Whether this is the task that prints messages, as far as can be told without MPI.
bool is_first_task();

/// Open MPI spends 0.2 s looking for network cards, which the ranks of one host have no use for.
void keep_to_shared_memory_on_one_host();

}  // namespace leanset::cli
