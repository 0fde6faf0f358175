#include "parallel/session.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <new>
#include <optional>

#include "base/printable.hpp"
#include "leanset/error.hpp"
#include "parallel/monitor.hpp"
#include "parallel/state.hpp"

namespace leanset {
namespace {

struct Failure {
  std::string message;
  int status;
};

std::optional<long long> number_in_environment(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr) return std::nullopt;
  return std::strtoll(text, nullptr, 10);
}

/// MPI takes longer to start than a small job does, so it is not started for one rank.
bool may_have_peers() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const auto ranks = number_in_environment(name)) return *ranks > 1;
  }
  return number_in_environment("PMIX_RANK").has_value();
}

/// Tasks that know nothing of each other would each do the whole job, and race for its output.
/// Slurm sets the first variable under srun alone; another MPI's launcher sets the second.
bool is_one_of_many_lone_tasks(const Communicator& comm) {
  return comm.size() == 1 &&
         (number_in_environment("SLURM_STEP_NUM_TASKS") > 1 ||
          number_in_environment("PMI_SIZE") > 1) &&
         !number_in_environment("OMPI_COMM_WORLD_SIZE");
}

/// Open MPI spends 0.2 s looking for network cards, which the ranks of one host have no use for.
void keep_to_shared_memory_on_one_host() {
  const auto local_ranks = number_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (!local_ranks || local_ranks != number_in_environment("OMPI_COMM_WORLD_SIZE")) return;
  if (std::getenv("OMPI_MCA_pml") != nullptr || std::getenv("OMPI_MCA_btl") != nullptr) return;
  setenv("OMPI_MCA_pml", "ob1", 1);
  setenv("OMPI_MCA_btl", "self,vader", 1);
}

void join_ranks(Communicator::State& state) {
  keep_to_shared_memory_on_one_host();
  MPI_Init(nullptr, nullptr);
  state.ranks = MPI_COMM_WORLD;
  MPI_Comm_dup(state.ranks, &state.roll_call);
  MPI_Comm_rank(state.ranks, &state.rank);
  MPI_Comm_size(state.ranks, &state.size);
  if (const auto bytes = number_in_environment("LEANSET_MESSAGE_BYTES")) {
    state.piece_bytes = std::clamp<long long>(*bytes, 1, INT_MAX);
  }

  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(state.ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int leader = state.rank;
  MPI_Bcast(&leader, 1, MPI_INT, 0, node);
  MPI_Comm_free(&node);
  std::vector<int> leaders(state.size);
  MPI_Allgather(&leader, 1, MPI_INT, leaders.data(), 1, MPI_INT, state.ranks);
  std::map<int, std::vector<int>> ranks_by_leader;
  for (int rank = 0; rank < state.size; ++rank) ranks_by_leader[leaders[rank]].push_back(rank);
  state.nodes.clear();
  for (auto& [first, ranks] : ranks_by_leader) {
    if (first == leader) state.node = state.nodes.size();
    state.nodes.push_back(std::move(ranks));
  }
}

Failure current_failure() {
  try {
    throw;
  } catch (const UsageError& error) {
    return {error.message(flag_spelling), exit_usage};
  } catch (const Stopped& error) {
    return {error.message(flag_spelling), exit_resumable};
  } catch (const Error& error) {
    return {error.message(flag_spelling), exit_failure};
  } catch (const std::bad_alloc&) {
    return {"out of memory", exit_failure};
  } catch (const std::exception& error) {
    return {error.what(), exit_failure};
  }
}

/// Messages quote users' text, which must not reach a terminal as control codes.
void print_error(const std::string& message) {
  std::fputs(fmt::format("leanset: error: {}\n", printable_lines(message)).c_str(), stderr);
}

std::string with_host(const std::string& message, int rank) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{} (rank {} on {})", message, rank, host.data());
}

/// The other ranks hear of the failure at their next call to the communicator. If they are deep in
/// a computation it aborts them; lower ranks give up sooner, so that only one message is printed.
int end_after_failure(Communicator::State& state, const Failure& failure) {
  RollCall answers{state.rank, 1, -failure.status};
  if (state.size > 1) {
    const double deadline = seconds_now() + 3 + 4.0 * state.rank / state.size;
    if (!call_roll(state, answers, [&] { return seconds_now() > deadline; })) {
      print_error(with_host(failure.message, state.rank));
      MPI_Abort(state.ranks, failure.status);
    }
  }
  if (answers.lowest_failed_rank == state.rank) {
    print_error(answers.all_failed ? failure.message : with_host(failure.message, state.rank));
  }
  return -answers.negated_status;
}

int run_job(const std::function<int(const Communicator&)>& job, const Communicator& comm) {
  if (is_one_of_many_lone_tasks(comm)) {
    if (number_in_environment("SLURM_PROCID") > 0 || number_in_environment("PMI_RANK") > 0) {
      return exit_usage;
    }
    throw UsageError(
        "several tasks were started that cannot reach each other through MPI; use "
        "'srun --mpi=pmix', or the mpirun of the MPI that leanset was built with");
  }
  const int status = job(comm);
  comm.barrier();
  return status;
}

}  // namespace

std::string flag_spelling(std::string_view option) {
  return fmt::format("{}{}", option.size() == 1 ? "-" : "--", option);
}

int run_session(const std::function<int(const Communicator&)>& job) {
  const Communicator comm;
  const bool uses_mpi = may_have_peers();
  if (uses_mpi) join_ranks(comm.state());
  int status = exit_done;
  try {
    status = run_job(job, comm);
  } catch (const PeerFailed& peer) {
    status = peer.status;
  } catch (const std::exception&) {
    status = end_after_failure(comm.state(), current_failure());
  }
  // A launcher kills the other ranks as soon as one exits with a failure.
  std::fflush(nullptr);
  if (uses_mpi) MPI_Finalize();
  return status;
}

}  // namespace leanset
