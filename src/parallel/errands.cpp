#include <deque>
#include <utility>

#include "parallel/state.hpp"
#include "parallel/work_queue.hpp"

// No rank waits for another until it has run out of work. A worker posts each result to the root,
// then one farewell. The root sends each worker one dismissal, early if the run is to stop.

namespace leanset {
namespace {

enum Tag : int { more_to_come = 1, end_of_result, finished, stopped, dismissal };

using State = Communicator::State;

bool has_arrived(Letter& letter) {
  int arrived = 0;
  MPI_Test(&letter.request, &arrived, MPI_STATUS_IGNORE);
  return arrived != 0;
}

void post(State& state, int to, Tag tag, std::span<const std::int64_t> values = {}) {
  Letter& letter = state.outbox.emplace_back(Letter{{values.begin(), values.end()}, tag});
  MPI_Isend(letter.values.data(), static_cast<int>(values.size()), MPI_INT64_T, to, tag,
            state.ranks, &letter.request);
  state.traffic.bytes_sent += values.size_bytes();
}

void post_result(State& state, std::span<const std::int64_t> values) {
  const std::size_t piece = state.integers_in_piece();
  for (; values.size() > piece; values = values.subspan(piece)) {
    post(state, 0, more_to_come, values.first(piece));
  }
  post(state, 0, end_of_result, values);
}

/// Drops the letters that have arrived, and says whether all have.
bool flush_outbox(State& state) {
  while (!state.outbox.empty() && has_arrived(state.outbox.front())) state.outbox.pop_front();
  return state.outbox.empty();
}

/// Open MPI looks for a match before it reads the wire, so a new message shows at the second probe.
bool has_mail(const State& state, MPI_Status& status) {
  int found = 0;
  for (int probe = 0; probe < 2 && found == 0; ++probe) {
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, state.ranks, &found, &status);
  }
  return found != 0;
}

void serve(State& state, WorkQueue& queue, const Errands& errands) {
  MPI_Status status;
  bool stopping = false;
  while (!has_mail(state, status)) {
    stopping = errands.should_stop();
    const auto item = stopping ? std::nullopt : queue.next();
    if (!item) break;
    std::vector<std::int64_t> result = errands.compute(*item);
    result.push_back(static_cast<std::int64_t>(*item));
    post_result(state, result);
    flush_outbox(state);
  }
  post(state, 0, stopping ? stopped : finished);
  wait_until(state, [&] { return flush_outbox(state) && has_mail(state, status); });
  MPI_Recv(nullptr, 0, MPI_INT64_T, 0, dismissal, state.ranks, MPI_STATUS_IGNORE);
}

class Foreman {
 public:
  Foreman(State& state, const Errands& errands)
      : state_(state), errands_(errands), partial_(state.size) {
    state.inboxes.resize(state.size);
  }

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
    wait_until(state_, [&] { return flush_outbox(state_); });
    return collected_;
  }

 private:
  /// Reads the mail, and returns whether the run is stopping.
  bool attend() {
    MPI_Status status;
    while (state_.size > 1 && has_mail(state_, status)) start_receiving(status);
    for (int worker = 1; worker < state_.size; ++worker) {
      std::deque<Letter>& inbox = state_.inboxes[worker];
      for (; !inbox.empty() && has_arrived(inbox.front()); inbox.pop_front()) {
        read(inbox.front(), partial_[worker]);
      }
    }
    if (errands_.should_stop()) dismiss();
    return dismissed_;
  }

  /// A long letter may move only while its sender is inside MPI, which is after its next item.
  void start_receiving(const MPI_Status& status) {
    int count = 0;
    MPI_Get_count(&status, MPI_INT64_T, &count);
    Letter& letter = state_.inboxes[status.MPI_SOURCE].emplace_back(
        Letter{std::vector<std::int64_t>(count), status.MPI_TAG});
    MPI_Irecv(letter.values.data(), count, MPI_INT64_T, status.MPI_SOURCE, letter.tag, state_.ranks,
              &letter.request);
  }

  void read(const Letter& letter, std::vector<std::int64_t>& result) {
    result.insert(result.end(), letter.values.begin(), letter.values.end());
    if (letter.tag == end_of_result) {
      collect(result.back(), std::span(result).first(result.size() - 1));
      result.clear();
    }
    if (letter.tag == finished || letter.tag == stopped) ++farewells_;
    if (letter.tag == stopped) dismiss();
  }

  void collect(std::size_t item, std::span<const std::int64_t> result) {
    errands_.collect(item, result);
    ++collected_;
  }

  void dismiss() {
    if (std::exchange(dismissed_, true)) return;
    for (int worker = 1; worker < state_.size; ++worker) post(state_, worker, dismissal);
  }

  State& state_;
  const Errands& errands_;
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
