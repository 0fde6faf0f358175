#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/results.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// Where a computation reports to. By default it keeps times and says nothing.
class Monitor {
 public:
  std::function<void(std::string_view text)> note = [](std::string_view) {};
  /// `done` is a share, from 0 to 1.
  std::function<void(std::string_view task, double done)> progress = [](std::string_view, double) {
  };

  /// Returns `work()`, and adds its cost to the phase. All ranks time the same phases.
  decltype(auto) time(const Communicator& comm, std::string_view phase, auto work) {
    const Stopwatch stopwatch(*this, comm, phase);
    return work();
  }

  /// All ranks call it together.
  Timing timing(const Communicator& comm) const;

 private:
  struct Cost {
    double seconds = 0;
    double busy_seconds = 0;
    std::int64_t peak_memory = 0;
    std::int64_t bytes_sent = 0;
  };

  class Stopwatch {
   public:
    Stopwatch(Monitor& monitor, const Communicator& comm, std::string_view phase);
    ~Stopwatch();

   private:
    Monitor& monitor_;
    const Communicator& comm_;
    std::size_t phase_;
    Cost start_;
  };

  static Cost cost_so_far(const Communicator& comm);

  std::vector<std::string> phases_;
  std::vector<Cost> costs_;
};

/// A steady clock, in seconds.
double seconds_now();

}  // namespace leanset
