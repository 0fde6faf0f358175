#include "cli/program/signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "base/output_file.hpp"
#include "cli/program/session.hpp"

// A handler passes each signal through a pipe to the watching thread, which may take locks. sigwait
// would need the signals blocked in every thread, and a BLAS library starts some before main.

namespace leanset::cli {
namespace {

constexpr unsigned grace_seconds = 10;
constexpr char end_of_signals = 0;
std::array<int, 2> signal_pipe;

void pass_on(int number) {
  const int earlier_error = errno;
  const char byte = static_cast<char>(number);
  [[maybe_unused]] const auto written = write(signal_pipe[1], &byte, 1);
  errno = earlier_error;
}

int next_signal() {
  char byte = end_of_signals;
  while (read(signal_pipe[0], &byte, 1) < 0 && errno == EINTR) continue;
  return byte;
}

void catch_signal(int number) {
  struct sigaction action{};
  action.sa_handler = pass_on;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

bool is_ignored(int number) {
  struct sigaction action{};
  sigaction(number, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

/// The parent must see that a signal was the cause, or a shell would go on with its script.
[[noreturn]] void die_of(int number) {
  const auto no_more_files = remove_temporary_files();
  std::signal(number, SIG_DFL);
  std::raise(number);
  _exit(128 + number);  // The first process of a container is not killed.
}

[[noreturn]] void abandon_work(bool prints) {
  const auto no_more_files = remove_temporary_files();
  if (prints) std::fputs("stopped in mid-computation; the same command resumes\n", stderr);
  _exit(exit_resumable);
}

}  // namespace

SignalWatcher::SignalWatcher(bool is_resumable) {
  if (pipe2(signal_pipe.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot watch for signals");
  }
  thread_ = std::thread([this, is_resumable] { watch(is_resumable); });
  for (const int number : {SIGINT, SIGTERM}) {
    if (is_resumable || !is_ignored(number)) catch_signal(number);
  }
  if (!is_ignored(SIGHUP)) catch_signal(SIGHUP);
  if (!is_resumable) return;
  catch_signal(SIGUSR1);
  catch_signal(SIGALRM);
}

SignalWatcher::~SignalWatcher() {
  pass_on(end_of_signals);
  thread_.join();
}

void SignalWatcher::watch(bool is_resumable) {
  bool was_interrupted = false;
  for (int number = next_signal(); number != end_of_signals; number = next_signal()) {
    if (!is_resumable || (number == SIGINT && was_interrupted)) die_of(number);
    if (number == SIGALRM) abandon_work(prints_);
    was_interrupted = was_interrupted || number == SIGINT;
    if (!asked_to_stop_.exchange(true)) alarm(grace_seconds);
  }
}

}  // namespace leanset::cli
