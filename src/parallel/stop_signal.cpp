#include "parallel/stop_signal.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <string_view>

#include "parallel/session.hpp"

namespace leanset {
namespace {

constexpr unsigned grace_seconds = 10;
constexpr std::array handled_signals{SIGUSR1, SIGTERM, SIGINT, SIGALRM};
std::array<struct sigaction, handled_signals.size()> earlier_actions;
volatile std::sig_atomic_t signalled = 0;
volatile std::sig_atomic_t speaks = 0;

void handle(int number) {
  if (number == SIGALRM) {
    constexpr std::string_view note = "stopped in mid-computation; the same command resumes\n";
    [[maybe_unused]] const auto written =
        write(STDERR_FILENO, note.data(), speaks ? note.size() : 0);
    _exit(exit_resumable);
  }
  if (signalled == 0) alarm(grace_seconds);
  signalled = 1;
}

}  // namespace

StopSignal::StopSignal(bool is_root) {
  signalled = 0;
  speaks = is_root;
  for (std::size_t i = 0; i < handled_signals.size(); ++i) {
    struct sigaction action{};
    action.sa_handler = handle;
    action.sa_flags = SA_RESTART | (handled_signals[i] == SIGINT ? SA_RESETHAND : 0);
    sigaction(handled_signals[i], &action, &earlier_actions[i]);
  }
}

StopSignal::~StopSignal() {
  alarm(0);
  for (std::size_t i = 0; i < handled_signals.size(); ++i) {
    sigaction(handled_signals[i], &earlier_actions[i], nullptr);
  }
}

bool StopSignal::received() const {
  return signalled != 0;
}

}  // namespace leanset
