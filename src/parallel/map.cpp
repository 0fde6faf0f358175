#include "parallel/map.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <optional>

#include "parallel/state.hpp"

// A map that collects must answer a stop, and save what is finished, however long an item takes. So
// each rank computes on a second thread, while its own thread acts as a coordinator. Ten times a
// second the coordinators gather the finished items on the root, and agree whether to go on. One
// that has run out of work waits in the next round, so the map ends as soon as its last item does.
// The rounds are ordinary collectives, which serve threads and MPI alike, and carry errors too.

namespace leanset {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds time_between_rounds(100);

/// Items are dealt to the ranks back and forth, so that costs even out. The ranks of a host pool
/// theirs, and take them in order from a shared counter.
class ItemQueue {
 public:
  /// All ranks construct it together. After that no rank waits for another.
  ItemQueue(const Communicator& comm, std::size_t count)
      : ranks_(comm.size()), host_(comm.host_ranks()), count_(count) {
    comm.barrier();
    // A rank alone may nest its maps, so it keeps a counter for each.
    if (comm.size() == 1) return;
    Communicator::State& state = comm.state();
    taken_ = &state.counters->items_taken[state.maps_begun % 2];
    ++state.maps_begun;
    // All have left the last map, and none can begin the next without this rank.
    if (comm.is_host_leader()) state.counters->items_taken[state.maps_begun % 2] = 0;
  }

  std::optional<std::size_t> next() {
    const std::uint64_t taken = (*taken_)++;
    if (taken >= closed) return std::nullopt;
    const std::size_t deal = taken / host_.size();
    const std::size_t turn = taken % host_.size();
    const std::size_t place =
        deal % 2 == 0 ? host_[turn] : ranks_ - 1 - host_[host_.size() - 1 - turn];
    const std::size_t item = deal * ranks_ + place;
    if (item >= count_) return std::nullopt;
    return item;
  }

  /// No rank of this host gets another item.
  void close() { *taken_ = closed; }

 private:
  static constexpr std::uint64_t closed = std::uint64_t{1} << 63U;

  std::size_t ranks_;
  const std::vector<int>& host_;
  std::size_t count_;
  std::atomic<std::uint64_t> taken_alone_ = 0;
  std::atomic<std::uint64_t>* taken_ = &taken_alone_;
};

using Finished = std::vector<FinishedItem<Message>>;

/// The second thread of a rank, which computes items until there are no more.
class Worker {
 public:
  Worker(ItemQueue& queue, std::function<bool()> should_stop,
         const std::function<Message(std::size_t item)>& compute)
      : queue_(queue),
        should_stop_(std::move(should_stop)),
        seconds_(std::async(std::launch::async, [this, &compute] { return work(compute); })) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// An error elsewhere ends the work after the item in hand.
  ~Worker() {
    if (seconds_.valid()) queue_.close();
  }

  /// Returns whether the thread has ended.
  bool wait_until(Clock::time_point time) const {
    return !seconds_.valid() || seconds_.wait_until(time) == std::future_status::ready;
  }

  /// Once the thread has ended, throws what it threw. Returns its CPU time, the first time.
  double join() { return seconds_.valid() ? seconds_.get() : 0; }

  Finished take_finished() {
    const std::lock_guard lock(mutex_);
    return std::exchange(finished_, {});
  }

  void stop() {
    stopping_ = true;
    queue_.close();
  }

  bool is_stopping() {
    if (!stopping_ && should_stop_ && should_stop_()) stop();
    return stopping_;
  }

 private:
  double work(const std::function<Message(std::size_t item)>& compute) {
    try {
      while (const auto item = is_stopping() ? std::nullopt : queue_.next()) {
        Message result = compute(*item);
        const std::lock_guard lock(mutex_);
        finished_.push_back({*item, std::move(result)});
      }
    } catch (...) {
      stop();
      throw;
    }
    return thread_seconds();
  }

  ItemQueue& queue_;
  std::function<bool()> should_stop_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  Finished finished_;
  /// It is last, as its destructor waits for the thread, which uses the other members.
  std::future<double> seconds_;
};

/// All ranks' items on the root. The root's own are not copied.
Finished gather_finished(const Communicator& comm, Finished own) {
  const bool sends = !comm.is_root() && !own.empty();
  const Message sent = sends ? to_message(std::exchange(own, {})) : Message();
  for (const Message& message : comm.gather(sent)) {
    if (message.empty()) continue;
    std::ranges::move(from_message<Finished>(message), std::back_inserter(own));
  }
  return own;
}

}  // namespace

void parallel_for(const Communicator& comm, std::size_t count,
                  const std::function<void(std::size_t item)>& compute) {
  ItemQueue queue(comm, count);
  while (const auto item = queue.next()) {
    comm.state().poll_for_errors();
    compute(*item);
  }
}

void map_messages(const Communicator& comm, std::size_t count,
                  const std::function<Message(std::size_t item)>& compute,
                  const Collector<Message>& collector) {
  Communicator::State& state = comm.state();
  const std::function<bool()> should_stop = state.should_stop;
  // A stop must not end the rounds while items are under way.
  const ScopedShouldStop scope(state, {});
  ItemQueue queue(comm, count);
  Worker worker(queue, should_stop, compute);

  bool all_done = false;
  bool stopping = false;
  for (auto next_round = Clock::now() + time_between_rounds; !all_done;) {
    const bool done = worker.wait_until(next_round);
    std::array<std::int64_t, 2> ranks_working_and_stopping{done ? 0 : 1,
                                                           worker.is_stopping() ? 1 : 0};
    comm.sum_each(ranks_working_and_stopping);
    all_done = ranks_working_and_stopping[0] == 0;
    stopping = ranks_working_and_stopping[1] > 0;
    if (stopping) worker.stop();

    Finished finished = gather_finished(comm, worker.take_finished());
    next_round = Clock::now() + time_between_rounds;
    for (auto& [item, result] : finished) collector.collect(item, std::move(result));
    if (comm.is_root()) collector.poll(stopping);
    if (done) state.seconds_delegated += worker.join();
  }
  // A rank may have thrown since the last round.
  comm.barrier();
  if (stopping) throw_stopped();
}

}  // namespace leanset
