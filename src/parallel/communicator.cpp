#include "parallel/communicator.hpp"

#include <algorithm>
#include <utility>

#include "base/assert.hpp"
#include "parallel/state.hpp"

namespace leanset {

Communicator::Communicator() : state_(std::make_shared<State>()) {}

Communicator::Communicator(std::shared_ptr<State> state) : state_(std::move(state)) {}

int Communicator::rank() const {
  return state_->rank;
}
int Communicator::size() const {
  return state_->size;
}
const std::vector<int>& Communicator::host_ranks() const {
  return state_->hosts[state_->host];
}
bool Communicator::is_one_process() const {
  return state_->is_one_process;
}

Run Communicator::part_of(std::uint64_t count) const {
  return even_part(count, rank(), size());
}

void Communicator::barrier() const {
  state_->check_for_errors();
}

void Communicator::sum_each(std::span<std::int64_t> values) const {
  if (size() > 1) state_->bytes_sent += values.size_bytes();
  state_->sum_each(values);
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

void Communicator::exchange(std::span<const Bytes> outgoing, const Place& place) const {
  LEANSET_ASSERT(std::ssize(outgoing) == size());
  for (int to = 0; to < size(); ++to) state_->bytes_sent += to == rank() ? 0 : outgoing[to].size();
  deliver(outgoing[rank()], rank(), place);
  state_->exchange(outgoing, place);
}

void Communicator::gather_bytes(Bytes own, Receivers receivers, const Place& place) const {
  const bool to_all = receivers == Receivers::all;
  state_->bytes_sent += own.size() * (to_all ? size() - 1 : is_root() ? 0 : 1);
  if (to_all || is_root()) deliver(own, rank(), place);
  state_->gather(own, to_all, place);
}

void Communicator::broadcast_bytes(Bytes own, int from, const Place& place) const {
  if (rank() == from) {
    state_->bytes_sent += own.size() * (size() - 1);
    deliver(own, from, place);
  }
  state_->broadcast(own, from, place);
}

}  // namespace leanset
