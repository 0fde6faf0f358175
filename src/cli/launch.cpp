#include "cli/launch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <string_view>

#include "leanset/error.hpp"

namespace leanset::cli {
namespace {

std::optional<long long> number_in_environment(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr) return std::nullopt;
  return std::strtoll(text, nullptr, 10);
}

std::string_view mpi_setting() {
  const char* text = std::getenv("LEANSET_MPI");
  return text == nullptr ? "" : text;
}

/// A shell under `srun --pty` passes a task's variables to the commands typed in it. The tasks of
/// a further srun inherit SLURM_PTY_PORT in turn, but they have no terminal.
bool is_typed_in_slurm_shell() {
  if (!number_in_environment("SLURM_PTY_PORT")) return false;
  if (number_in_environment("SLURM_TASK_PID") == getpid()) return false;
  const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
  if (terminal >= 0) close(terminal);
  return terminal >= 0;
}

}  // namespace

bool should_start_mpi() {
  if (mpi_setting() == "0" || mpi_setting() == "1") return mpi_setting() == "1";
  if (!mpi_setting().empty()) return false;
  if (const auto ranks = number_in_environment("OMPI_COMM_WORLD_SIZE")) return *ranks > 1;
  if (is_typed_in_slurm_shell()) return false;
  if (const auto ranks = number_in_environment("PMI_SIZE")) return *ranks > 1;
  return number_in_environment("PMIX_RANK").has_value();
}

void refuse_lone_tasks() {
  if (mpi_setting() == "0") return;
  if (!mpi_setting().empty() && mpi_setting() != "1") {
    throw UsageError(fmt::format("LEANSET_MPI: '{}' must be 0 or 1", mpi_setting()));
  }
  if (number_in_environment("OMPI_COMM_WORLD_SIZE") || is_typed_in_slurm_shell()) return;
  // Slurm sets the first variable under srun alone; another MPI's launcher sets the second.
  if (number_in_environment("SLURM_STEP_NUM_TASKS") > 1 || number_in_environment("PMI_SIZE") > 1) {
    throw UsageError(
        "several tasks were started that cannot reach each other through MPI; use "
        "'srun --mpi=pmix', or the mpirun of the MPI that leanset was built with. Set "
        "LEANSET_MPI=0 if each task has a job of its own, or LEANSET_MPI=1 to start MPI under a "
        "launcher that leanset does not know");
  }
}

bool is_first_task() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const auto task = number_in_environment(name)) return *task == 0;
  }
  return true;
}

void keep_to_shared_memory_on_one_host() {
  const auto local_ranks = number_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (!local_ranks || local_ranks != number_in_environment("OMPI_COMM_WORLD_SIZE")) return;
  if (std::getenv("OMPI_MCA_pml") != nullptr || std::getenv("OMPI_MCA_btl") != nullptr) return;
  setenv("OMPI_MCA_pml", "ob1", 1);
  setenv("OMPI_MCA_btl", "self,vader", 1);
}

}  // namespace leanset::cli
