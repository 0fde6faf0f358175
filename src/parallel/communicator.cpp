#include "parallel/communicator.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>

#include "parallel/state.hpp"

namespace leanset {
namespace {

/// Calls `use(first, count)` on stretches of at most `piece` items.
void in_pieces(std::size_t items, std::size_t piece, auto use) {
  for (std::size_t first = 0; first < items; first += piece) {
    use(first, static_cast<int>(std::min(piece, items - first)));
  }
}

}  // namespace

double cpu_seconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

void wait_until(Communicator::State& state, const std::function<bool()>& ready) {
  using namespace std::chrono_literals;
  if (ready()) return;
  const double cpu_start = cpu_seconds();
  const auto start = std::chrono::steady_clock::now();
  while (!ready()) {
    if (std::chrono::steady_clock::now() - start > 1ms) std::this_thread::sleep_for(100us);
  }
  state.traffic.seconds_waiting += cpu_seconds() - cpu_start;
}

bool call_roll(Communicator::State& state, RollCall& answers,
               const std::function<bool()>& give_up) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &answers, sizeof answers / sizeof(int), MPI_INT, MPI_MIN,
                 state.roll_call, &request);
  int answered = 0;
  wait_until(state, [&] {
    MPI_Test(&request, &answered, MPI_STATUS_IGNORE);
    return answered != 0 || give_up();
  });
  return answered != 0;
}

Run even_part(std::uint64_t count, std::size_t part, std::size_t parts) {
  const auto start = [&](std::size_t of) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(count) * of / parts);
  };
  return {start(part), start(part + 1) - start(part)};
}

Communicator::Communicator() : state_(std::make_shared<State>()) {}

int Communicator::rank() const {
  return state_->rank;
}
int Communicator::size() const {
  return state_->size;
}
const std::vector<int>& Communicator::node_ranks() const {
  return state_->nodes[state_->node];
}
Traffic Communicator::traffic() const {
  return state_->traffic;
}

Run Communicator::part_of(std::uint64_t count) const {
  return even_part(count, rank(), size());
}

void Communicator::barrier() const {
  if (size() == 1) return;
  RollCall answers{.lowest_failed_rank = size(), .all_failed = 0, .negated_status = 0};
  call_roll(*state_, answers, [] { return false; });
  if (answers.lowest_failed_rank < size()) throw PeerFailed{-answers.negated_status};
}

void Communicator::sum_each(std::span<std::int64_t> values) const {
  if (size() == 1) return;
  barrier();
  in_pieces(values.size(), state_->integers_in_piece(), [&](std::size_t first, int count) {
    MPI_Allreduce(MPI_IN_PLACE, &values[first], count, MPI_INT64_T, MPI_SUM, state_->ranks);
  });
  state_->traffic.bytes_sent += values.size_bytes();
}

std::int64_t Communicator::sum(std::int64_t value) const {
  sum_each({&value, 1});
  return value;
}

std::vector<std::vector<std::string>> Communicator::all_gather(
    const std::vector<std::string>& texts) const {
  std::string joined;
  std::vector<std::size_t> lengths;
  for (const std::string& text : texts) {
    joined += text;
    lengths.push_back(text.size());
  }
  const auto all_joined = all_gather(joined);
  const auto all_lengths = all_gather(lengths);
  std::vector<std::vector<std::string>> all_texts(size());
  for (int from = 0; from < size(); ++from) {
    const char* next = all_joined[from].data();
    for (const std::size_t length : all_lengths[from]) {
      all_texts[from].emplace_back(next, next + length);
      next += length;
    }
  }
  return all_texts;
}

void Communicator::exchange(std::span<const Bytes> outgoing,
                            const std::function<std::byte*(int, std::size_t)>& place) const {
  std::ranges::copy(outgoing[rank()], place(rank(), outgoing[rank()].size()));
  if (size() == 1) return;

  std::vector<std::uint64_t> lengths(size());
  std::ranges::transform(outgoing, lengths.begin(), &Bytes::size);
  barrier();
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, state_->ranks);
  // Placing may throw, so it is done before any message is under way.
  std::vector<std::byte*> places(size());
  for (int from = 0; from < size(); ++from) {
    if (from != rank()) places[from] = place(from, lengths[from]);
  }

  std::vector<MPI_Request> requests;
  for (int step = 1; step < size(); ++step) {
    const int from = (rank() + size() - step) % size();
    in_pieces(lengths[from], state_->piece_bytes, [&](std::size_t first, int count) {
      MPI_Irecv(places[from] + first, count, MPI_BYTE, from, 0, state_->ranks,
                &requests.emplace_back());
    });
    const int to = (rank() + step) % size();
    in_pieces(outgoing[to].size(), state_->piece_bytes, [&](std::size_t first, int count) {
      MPI_Isend(&outgoing[to][first], count, MPI_BYTE, to, 0, state_->ranks,
                &requests.emplace_back());
    });
    state_->traffic.bytes_sent += outgoing[to].size();
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace leanset
