#include "parallel/threads.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <numeric>
#include <thread>

#include "base/assert.hpp"
#include "base/option_name.hpp"
#include "parallel/cores.hpp"
#include "parallel/state.hpp"

// Ranks as threads. In a collective, each thread publishes a pointer to its own data, and after a
// barrier reads what it needs straight from the others. A second barrier keeps the data alive until
// all have read it. So a message is copied once, by its receiver.

namespace leanset {
namespace {

using Bytes = Communicator::Bytes;
using Clock = std::chrono::steady_clock;

/// A central counting barrier that also finds the worst condition of the threads.
class Barrier {
 public:
  explicit Barrier(int threads) : threads_(threads) {}

  /// Returns the phase to wait for the end of.
  std::uint64_t arrive(Condition own) {
    const std::uint64_t phase = phase_;
    if (own != Condition::working) conditions_ |= 1U << static_cast<unsigned>(own);
    if (++arrived_ < threads_) return phase;
    arrived_ = 0;
    last_core_ = sched_getcpu();
    worst_ = static_cast<Condition>(std::bit_width(conditions_.exchange(0) >> 1U));
    {
      const std::lock_guard lock(mutex_);
      ++phase_;
    }
    phase_ended_.notify_all();
    return phase;
  }

  bool has_ended(std::uint64_t phase) const { return phase_ != phase; }

  /// Spins until `spin_end`, and then blocks.
  void wait(std::uint64_t phase, Clock::time_point spin_end) {
    while (Clock::now() < spin_end) {
      if (has_ended(phase)) return;
    }
    std::unique_lock lock(mutex_);
    phase_ended_.wait(lock, [&] { return has_ended(phase); });
  }

  // These tell of the last phase. The next cannot end, and change them, until the caller arrives.
  Condition worst() const { return worst_; }
  /// The core of the thread that came last.
  int last_core() const { return last_core_; }

 private:
  const int threads_;
  std::atomic<int> arrived_ = 0;
  std::atomic<unsigned> conditions_ = 0;  ///< A bit for each Condition.
  alignas(64) std::atomic<std::uint64_t> phase_ = 0;
  Condition worst_ = Condition::working;
  int last_core_ = -1;
  std::mutex mutex_;
  std::condition_variable phase_ended_;
};

struct Team {
  explicit Team(int threads)
      : longest_spin(threads > 1 && threads <= allowed_cores() ? 200 : 0),
        barrier(threads),
        published(threads) {}

  /// Waking a blocked thread takes longer than most waits do, so a thread that has a core of its
  /// own spins first.
  std::chrono::microseconds longest_spin;
  Barrier barrier;
  std::vector<const void*> published;  ///< [rank]
  HostCounters counters{};
};

class ThreadRank final : public Communicator::State {
 public:
  using Place = Communicator::Place;

  ThreadRank(const std::shared_ptr<Team>& team, int own_rank)
      : team_(team), spin_(team->longest_spin) {
    rank = own_rank;
    size = static_cast<int>(team->published.size());
    hosts.front().resize(size);
    std::iota(hosts.front().begin(), hosts.front().end(), 0);
    counters = {team, &team->counters};
  }

  /// Calls `read(of)`, where `of(rank)` is the `own` of any rank.
  template <class T>
  void read_all(const T& own, auto read) {
    team_->published[rank] = &own;
    check_for_errors();
    try {
      read([&](int from) -> const T& { return *static_cast<const T*>(team_->published[from]); });
    } catch (...) {
      // Unwinding would free what the others are still reading.
      worst_condition(Condition::working);
      throw;
    }
    worst_condition(Condition::working);
  }

  /// Each thread adds up one stretch, and writes it back to all.
  void sum_each(std::span<std::int64_t> values) override {
    const Run part = even_part(values.size(), rank, size);
    read_all(values, [&](auto values_of) {
      const auto sums = values.subspan(part.first, part.count);
      for_each_peer([&](int peer) {
        LEANSET_ASSERT(values_of(peer).size() == values.size());
        std::ranges::transform(sums, values_of(peer).subspan(part.first, part.count), sums.begin(),
                               std::plus());
      });
      for_each_peer(
          [&](int peer) { std::ranges::copy(sums, values_of(peer).subspan(part.first).begin()); });
    });
  }

  void broadcast(Bytes own, int from, const Place& place) override {
    read_all(own, [&](auto message_of) {
      if (from != rank) deliver(message_of(from), from, place);
    });
  }

  void gather(Bytes own, bool to_all, const Place& place) override {
    read_all(own, [&](auto message_of) {
      if (to_all || rank == 0)
        for_each_peer([&](int peer) { deliver(message_of(peer), peer, place); });
    });
  }

  void exchange(std::span<const Bytes> outgoing, const Place& place) override {
    read_all(outgoing, [&](auto outgoing_of) {
      for_each_peer([&](int peer) { deliver(outgoing_of(peer)[rank], peer, place); });
    });
  }

 private:
  void for_each_peer(auto visit) const {
    for (int peer = 0; peer < size; ++peer) {
      if (peer != rank) visit(peer);
    }
  }

  Condition worst_condition(Condition own) override {
    Barrier& barrier = team_->barrier;
    if (const std::uint64_t phase = barrier.arrive(own); !barrier.has_ended(phase)) {
      const Clock::time_point start = Clock::now();
      const int core = sched_getcpu();
      barrier.wait(phase, start + spin_);
      // Only spinning takes CPU time. Asking the system for it would cost more than most waits.
      const Clock::duration waited = Clock::now() - start;
      seconds_waiting +=
          std::chrono::duration<double>(std::min<Clock::duration>(waited, spin_)).count();
      // Long waits in a row mean that other programs have the cores, and that spinning is wasted.
      spin_ = waited < team_->longest_spin ? team_->longest_spin : spin_ / 2;
      // Worse, a thread that spins may keep the one that it waits for off its core.
      if (barrier.last_core() == core) spin_ = {};
    }
    return barrier.worst();
  }

  std::shared_ptr<Team> team_;
  std::chrono::microseconds spin_;
};

/// Returns what this rank threw, if anything.
std::exception_ptr run_rank(const Communicator& comm,
                            const std::function<void(const Communicator&)>& job) {
  try {
    job(comm);
    comm.state().report(Condition::working);
  } catch (const PeerFailed&) {
    return nullptr;
  } catch (...) {
    comm.state().report(Condition::failed);
    return std::current_exception();
  }
  return nullptr;
}

}  // namespace

void run_on_threads(int count, const std::function<bool()>& should_stop,
                    const std::function<void(const Communicator&)>& job) {
  const auto team = std::make_shared<Team>(count);
  std::vector<Communicator> ranks;
  ranks.reserve(count);
  for (int rank = 0; rank < count; ++rank) {
    ranks.emplace_back(std::make_shared<ThreadRank>(team, rank)).state().should_stop = should_stop;
  }

  std::vector<std::exception_ptr> failures(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  try {
    for (int rank = 1; rank < count; ++rank) {
      threads.emplace_back([&, rank] { failures[rank] = run_rank(ranks[rank], job); });
    }
  } catch (const std::exception& error) {
    // The threads that did start are waiting for the rest.
    for (auto absent = std::ssize(threads); absent < count; ++absent) {
      team->barrier.arrive(Condition::failed);
    }
    throw Error(fmt::format("cannot start {} threads: {}; {} sets their number", count,
                            error.what(), option_name("threads")));
  }
  failures.front() = run_rank(ranks.front(), job);
  threads.clear();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

std::vector<std::shared_ptr<const void>> share_pointers(const Communicator& comm,
                                                        const std::shared_ptr<const void>& own) {
  LEANSET_ASSERT(comm.is_one_process());
  std::vector<std::shared_ptr<const void>> all(comm.size(), own);
  if (comm.size() == 1) return all;
  static_cast<ThreadRank&>(comm.state()).read_all(own, [&](auto pointer_of) {
    for (int from = 0; from < comm.size(); ++from) all[from] = pointer_of(from);
  });
  return all;
}

}  // namespace leanset
