#include <algorithm>
#include <deque>

#include "leanset/parallel/work_queue.hpp"
#include "parallel/state.hpp"

// No rank waits for another until it has run out of work. A worker posts each result to the root,
// then one farewell. The root sends each worker one dismissal, early if the run is to stop.

namespace leanset {
namespace {

enum Tag : int { more_to_come = 1, end_of_result, finished, stopped, dismissal };

class Outbox {
 public:
  explicit Outbox(Communicator::State& state) : state_(state) {}

  void post(int to, Tag tag, std::span<const std::int64_t> values = {}) {
    Letter& letter = letters_.emplace_back(Letter{{values.begin(), values.end()}});
    MPI_Isend(letter.values.data(), static_cast<int>(values.size()), MPI_INT64_T, to, tag,
              state_.ranks, &letter.request);
    state_.traffic.bytes_sent += values.size_bytes();
  }

  void post_result(std::span<const std::int64_t> values) {
    const std::size_t piece = std::max<std::size_t>(1, state_.piece_bytes / sizeof(std::int64_t));
    for (; values.size() > piece; values = values.subspan(piece)) {
      post(0, more_to_come, values.first(piece));
    }
    post(0, end_of_result, values);
  }

  /// Drops the letters that have arrived, and says whether all have.
  bool flush() {
    for (int sent = 1; !letters_.empty(); letters_.pop_front()) {
      MPI_Test(&letters_.front().request, &sent, MPI_STATUS_IGNORE);
      if (sent == 0) return false;
    }
    return true;
  }

 private:
  struct Letter {
    std::vector<std::int64_t> values;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  Communicator::State& state_;
  std::deque<Letter> letters_;
};

/// Open MPI looks for a match before it reads the wire, so a new message shows at the second probe.
bool has_mail(const Communicator::State& state, MPI_Status& status) {
  int found = 0;
  for (int probe = 0; probe < 2 && found == 0; ++probe) {
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, state.ranks, &found, &status);
  }
  return found != 0;
}

void serve(Communicator::State& state, WorkQueue& queue, const Errands& errands) {
  Outbox outbox(state);
  MPI_Status status;
  bool stopping = false;
  while (!has_mail(state, status)) {
    stopping = errands.should_stop();
    const auto item = stopping ? std::nullopt : queue.next();
    if (!item) break;
    std::vector<std::int64_t> result = errands.compute(*item);
    result.push_back(static_cast<std::int64_t>(*item));
    outbox.post_result(result);
    outbox.flush();
  }
  outbox.post(0, stopping ? stopped : finished);
  wait_until(state, [&] { return outbox.flush() && has_mail(state, status); });
  MPI_Recv(nullptr, 0, MPI_INT64_T, 0, dismissal, state.ranks, MPI_STATUS_IGNORE);
}

class Foreman {
 public:
  Foreman(Communicator::State& state, const Errands& errands)
      : state_(state), errands_(errands), outbox_(state), partial_(state.size) {}

  /// Returns the number of results collected.
  std::size_t lead(WorkQueue& queue) {
    while (!attend()) {
      const auto item = queue.next();
      if (!item) break;
      collect(*item, errands_.compute(*item));
    }
    wait_until(state_, [&] {
      attend();
      return farewells_ == state_.size - 1;
    });
    dismiss();
    wait_until(state_, [&] { return outbox_.flush(); });
    return collected_;
  }

 private:
  /// Reads the mail, and returns whether the run is stopping.
  bool attend() {
    MPI_Status status;
    while (farewells_ < state_.size - 1 && has_mail(state_, status)) receive(status);
    if (errands_.should_stop()) dismiss();
    return dismissed_;
  }

  void receive(const MPI_Status& status) {
    int count = 0;
    MPI_Get_count(&status, MPI_INT64_T, &count);
    std::vector<std::int64_t>& values = partial_[status.MPI_SOURCE];
    values.resize(values.size() + count);
    MPI_Recv(values.data() + values.size() - count, count, MPI_INT64_T, status.MPI_SOURCE,
             status.MPI_TAG, state_.ranks, MPI_STATUS_IGNORE);
    if (status.MPI_TAG == end_of_result) {
      collect(values.back(), std::span(values).first(values.size() - 1));
      values.clear();
    }
    if (status.MPI_TAG == finished || status.MPI_TAG == stopped) ++farewells_;
    if (status.MPI_TAG == stopped) dismiss();
  }

  void collect(std::size_t item, std::span<const std::int64_t> result) {
    errands_.collect(item, result);
    ++collected_;
  }

  void dismiss() {
    if (std::exchange(dismissed_, true)) return;
    for (int worker = 1; worker < state_.size; ++worker) outbox_.post(worker, dismissal);
  }

  Communicator::State& state_;
  const Errands& errands_;
  Outbox outbox_;
  std::vector<std::vector<std::int64_t>> partial_;
  std::size_t collected_ = 0;
  int farewells_ = 0;
  bool dismissed_ = false;
};

}  // namespace

bool run_errands(const Communicator& comm, const Errands& errands) {
  WorkQueue queue(comm, errands.count);
  std::size_t collected = 0;
  if (comm.is_root()) {
    collected = Foreman(comm.state(), errands).lead(queue);
  } else {
    serve(comm.state(), queue, errands);
  }
  return std::cmp_equal(comm.sum(static_cast<std::int64_t>(collected)), errands.count);
}

}  // namespace leanset
