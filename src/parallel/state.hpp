#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "parallel/communicator.hpp"

// Every collective opens with a collective error check, in which the ranks learn the worst
// condition that any of them is in. A rank that has thrown joins the next check, whichever
// collective the others are in, and they unwind. No rank leaves a check until all have entered it,
// so they all throw from the same one.

namespace leanset {

/// In rising order of precedence.
enum class Condition : std::uint8_t { working, stopping, failed };

/// Unwinds a rank because another has failed. It is no std::exception, so that only run_on_ranks
/// catches it.
struct PeerFailed {};

/// What the ranks of a host tell each other without a collective. It starts as zeros.
struct HostCounters {
  /// Successive maps take their items from these in turn, so that one can be reset at leisure.
  std::array<std::atomic<std::uint64_t>, 2> items_taken;
  /// The number of the last error check that a rank entered while stopping or failed.
  alignas(64) std::atomic<std::uint64_t> urgent_check;
};

/// One rank's end of a communicator. As it stands it serves a rank alone; threads and MPI each
/// override the virtual functions.
struct Communicator::State {
  int rank = 0;
  int size = 1;
  bool is_one_process = true;
  /// The groups of ranks that share memory, and the place of this rank's among them.
  std::vector<std::vector<int>> hosts{{0}};
  std::size_t host = 0;
  /// Null for a rank alone.
  std::shared_ptr<HostCounters> counters;
  std::uint64_t checks_done = 0;
  std::uint64_t maps_begun = 0;
  /// It may be empty.
  std::function<bool()> should_stop;

  std::uint64_t bytes_sent = 0;
  /// The CPU time of this rank's thread that went on waiting, and that of threads working for it.
  double seconds_waiting = 0;
  double seconds_delegated = 0;

  virtual ~State() = default;

  /// Returns the worst condition of any rank, once all have called it.
  Condition report(Condition own);
  /// Throws PeerFailed or Stopped, on all ranks or on none.
  void check_for_errors();
  /// For the gaps in a long computation. It waits and throws, as above, if this rank is asked to
  /// stop or if another on its host is known to be stopping or failed. Otherwise it costs little.
  void poll_for_errors();
  double busy_seconds() const;

  // Each opens with `check_for_errors`, and leaves this rank's message to itself to the caller.
  virtual void sum_each(std::span<std::int64_t>) { check_for_errors(); }
  virtual void broadcast(Bytes, int /*from*/, const Place&) { check_for_errors(); }
  virtual void gather(Bytes, bool /*to_all*/, const Place&) { check_for_errors(); }
  virtual void exchange(std::span<const Bytes>, const Place&) { check_for_errors(); }

 private:
  virtual Condition worst_condition(Condition own) { return own; }
  void throw_unless_all_work(Condition own);
};

/// Gives a rank another `should_stop` until the end of the scope.
class ScopedShouldStop {
 public:
  ScopedShouldStop(Communicator::State& state, std::function<bool()> should_stop)
      : state_(state), earlier_(std::exchange(state.should_stop, std::move(should_stop))) {}
  ScopedShouldStop(const ScopedShouldStop&) = delete;
  ScopedShouldStop& operator=(const ScopedShouldStop&) = delete;
  ~ScopedShouldStop() { state_.should_stop = std::move(earlier_); }

 private:
  Communicator::State& state_;
  std::function<bool()> earlier_;
};

[[noreturn]] void throw_stopped();

/// Copies the message of rank `from` to its place.
void deliver(Communicator::Bytes message, int from, const Communicator::Place& place);

/// One of `parts` even, contiguous parts of `count` items.
Run even_part(std::uint64_t count, std::size_t part, std::size_t parts);

/// The CPU time of the calling thread.
double thread_seconds();

}  // namespace leanset
