#include "parallel/state.hpp"

#include <algorithm>
#include <ctime>

#include "leanset/error.hpp"

namespace leanset {

Condition Communicator::State::report(Condition own) {
  ++checks_done;
  if (own != Condition::working && counters) counters->urgent_check = checks_done;
  return worst_condition(own);
}

void Communicator::State::throw_unless_all_work(Condition own) {
  const Condition worst = report(own);
  if (worst == Condition::failed) throw PeerFailed{};
  if (worst == Condition::stopping) throw_stopped();
}

void Communicator::State::check_for_errors() {
  throw_unless_all_work(should_stop && should_stop() ? Condition::stopping : Condition::working);
}

void Communicator::State::poll_for_errors() {
  if (should_stop && should_stop()) throw_unless_all_work(Condition::stopping);
  if (counters && counters->urgent_check > checks_done) throw_unless_all_work(Condition::working);
}

double Communicator::State::busy_seconds() const {
  return thread_seconds() - seconds_waiting + seconds_delegated;
}

void throw_stopped() {
  throw Stopped("stopped on request");
}

void deliver(Communicator::Bytes message, int from, const Communicator::Place& place) {
  std::copy_n(message.data(), message.size(), place(from, message.size()));
}

Run even_part(std::uint64_t count, std::size_t part, std::size_t parts) {
  const auto start = [&](std::size_t of) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(count) * of / parts);
  };
  return {start(part), start(part + 1) - start(part)};
}

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace leanset
