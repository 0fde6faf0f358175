#include "parallel/monitor.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>

#include "parallel/state.hpp"

namespace leanset {
namespace {

/// Not from getrusage, whose figure starts at that of the process that launched this one.
std::int64_t peak_memory() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) return std::stoll(line.substr(line.find(':') + 1)) * 1024;
  }
  return 0;
}

}  // namespace

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Monitor::Cost Monitor::cost_so_far(const Communicator& comm) {
  return {.seconds = seconds_now(),
          .busy_seconds = comm.state().busy_seconds(),
          .peak_memory = peak_memory(),
          .bytes_sent = static_cast<std::int64_t>(comm.state().bytes_sent)};
}

Monitor::Stopwatch::Stopwatch(Monitor& monitor, const Communicator& comm, std::string_view phase)
    : monitor_(monitor),
      comm_(comm),
      phase_(std::ranges::find(monitor.phases_, phase) - monitor.phases_.begin()),
      start_(cost_so_far(comm)) {
  if (phase_ == monitor.phases_.size()) {
    monitor.phases_.emplace_back(phase);
    monitor.costs_.emplace_back();
  }
}

Monitor::Stopwatch::~Stopwatch() {
  const Cost end = cost_so_far(comm_);
  Cost& cost = monitor_.costs_[phase_];
  cost.seconds += end.seconds - start_.seconds;
  cost.busy_seconds += end.busy_seconds - start_.busy_seconds;
  cost.peak_memory = end.peak_memory;
  cost.bytes_sent += end.bytes_sent - start_.bytes_sent;
}

Timing Monitor::timing(const Communicator& comm) const {
  const auto by_rank = comm.all_gather(costs_);
  Timing timing{.phases = phases_};
  for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
    Cost most;
    double busy_total = 0;
    for (const std::vector<Cost>& costs : by_rank) {
      const Cost& cost = costs.at(phase);
      most.seconds = std::max(most.seconds, cost.seconds);
      most.busy_seconds = std::max(most.busy_seconds, cost.busy_seconds);
      most.peak_memory = std::max(most.peak_memory, cost.peak_memory);
      most.bytes_sent = std::max(most.bytes_sent, cost.bytes_sent);
      busy_total += cost.busy_seconds;
    }
    timing.seconds.push_back(most.seconds);
    timing.busy_seconds.push_back(most.busy_seconds);
    timing.imbalance.push_back(busy_total > 0 ? most.busy_seconds * comm.size() / busy_total : 1);
    timing.peak_memory.push_back(most.peak_memory);
    timing.bytes_sent.push_back(most.bytes_sent);
  }
  return timing;
}

}  // namespace leanset
