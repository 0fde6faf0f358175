#include "cli/program/session.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <new>

#include "base/output_file.hpp"
#include "base/printable.hpp"
#include "cli/launch.hpp"
#include "cli/program/signals.hpp"
#include "leanset/mpi.hpp"
#include "parallel/ranks.hpp"

namespace leanset::cli {
namespace {

ExitStatus status_of(const std::exception& error) {
  if (dynamic_cast<const UsageError*>(&error) != nullptr) return exit_usage;
  return dynamic_cast<const Stopped*>(&error) != nullptr ? exit_resumable : exit_failure;
}

/// Messages quote users' text, which must not reach a terminal as control codes.
void print_error(const std::exception& error) {
  std::string message = error.what();
  if (const auto* ours = dynamic_cast<const Error*>(&error)) message = ours->message(flag_spelling);
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) message = "out of memory";
  const char* opening = status_of(error) == exit_resumable ? "" : "leanset: error: ";
  std::fputs(fmt::format("{}{}\n", opening, printable_lines(message)).c_str(), stderr);
}

/// For a rank that has failed while others are deep in a computation.
void abort_all_ranks(const std::exception& error) {
  print_error(error);
  const auto no_more_files = remove_temporary_files();
  MPI_Abort(MPI_COMM_WORLD, status_of(error));
}

/// Null if there is only one.
std::shared_ptr<const Communicator> start_mpi() {
  keep_to_shared_memory_on_one_host();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  std::shared_ptr<const Communicator> ranks;
  try {
    ranks = adopt_ranks(MPI_COMM_WORLD, abort_all_ranks);
  } catch (const std::exception& error) {
    abort_all_ranks(error);
  }
  return ranks->size() > 1 ? ranks : nullptr;
}

}  // namespace

std::string flag_spelling(std::string_view option) {
  return fmt::format("{}{}", option.size() == 1 ? "-" : "--", option);
}

int run_session(bool is_resumable,
                const std::function<void(const Session&, const Communicator& world)>& job) {
  int status = exit_done;
  bool uses_mpi = false;
  bool prints = is_first_task();
  try {
    SignalWatcher signals(is_resumable);
    uses_mpi = should_start_mpi();
    Session session{.ranks = uses_mpi ? start_mpi() : nullptr};
    if (!session.ranks) refuse_lone_tasks();
    prints = !session.ranks || session.ranks->is_root();
    signals.set_prints(prints);
    if (is_resumable) session.should_stop = [&] { return signals.asked_to_stop(); };
    run_on_ranks({.threads = 1, .ranks = session.ranks},
                 [&](const Communicator& world) { job(session, world); });
  } catch (const std::exception& error) {
    if (prints) print_error(error);
    status = status_of(error);
  }
  // A launcher kills the other ranks as soon as one exits with a failure.
  std::fflush(nullptr);
  if (uses_mpi) MPI_Finalize();
  return status;
}

}  // namespace leanset::cli
