#include "parallel/work_queue.hpp"

#include <atomic>

#include "parallel/state.hpp"

namespace leanset {

WorkQueue::WorkQueue(const Communicator& comm, std::size_t count)
    : comm_(comm), count_(count), taken_(allocate_on_node(comm, sizeof(std::uint64_t))) {}

std::optional<std::size_t> WorkQueue::next() {
  const std::vector<int>& seats = comm_.node_ranks();
  std::atomic_ref taken(*reinterpret_cast<std::uint64_t*>(taken_.memory.get()));
  const std::uint64_t ticket = taken.fetch_add(1, std::memory_order_relaxed);
  // Each round deals one item to each rank's seat, and odd rounds go backwards.
  const std::size_t round = ticket / seats.size();
  const std::size_t turn = ticket % seats.size();
  const std::size_t place =
      round % 2 == 0 ? seats[turn] : comm_.size() - 1 - seats[seats.size() - 1 - turn];
  const std::size_t item = round * comm_.size() + place;
  if (item >= count_) return std::nullopt;
  return item;
}

}  // namespace leanset
