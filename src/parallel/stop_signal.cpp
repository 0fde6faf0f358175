#include "leanset/parallel/stop_signal.hpp"

#include <array>
#include <csignal>

namespace leanset {
namespace {

constexpr std::array stop_signals{SIGUSR1, SIGTERM, SIGINT};
std::array<struct sigaction, stop_signals.size()> earlier_actions;
volatile std::sig_atomic_t signalled = 0;

}  // namespace

StopSignal::StopSignal() {
  signalled = 0;
  for (std::size_t i = 0; i < stop_signals.size(); ++i) {
    struct sigaction action{};
    action.sa_handler = [](int) { signalled = 1; };
    action.sa_flags = SA_RESTART | (stop_signals[i] == SIGINT ? SA_RESETHAND : 0);
    sigaction(stop_signals[i], &action, &earlier_actions[i]);
  }
}

StopSignal::~StopSignal() {
  for (std::size_t i = 0; i < stop_signals.size(); ++i) {
    sigaction(stop_signals[i], &earlier_actions[i], nullptr);
  }
}

bool StopSignal::received() const {
  return signalled != 0;
}

}  // namespace leanset
