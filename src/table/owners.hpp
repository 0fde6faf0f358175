#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "leanset/array.hpp"
#include "parallel/communicator.hpp"
#include "parallel/threads.hpp"

// Work on whole columns goes a batch of columns at a time. Item i of a batch is owned by rank
// i % ranks.

namespace leanset {

/// As many for each rank: enough to make an exchange worth its wait, and few enough for the cache.
inline std::size_t columns_in_a_batch(const Communicator& comm, std::size_t column_entries) {
  constexpr std::size_t entries_a_rank = 1 << 17;
  return comm.size() * (entries_a_rank / (column_entries + 1) + 1);
}

/// Some arrays for each rank, or from each.
template <class T>
using ArraysByRank = std::vector<std::vector<Array<T>>>;

/// Sends the arrays in one message for each rank. Those that stay in this process are not
/// copied.
template <Plain T>
ArraysByRank<T> exchange_arrays(const Communicator& comm, const ArraysByRank<T>& outgoing) {
  ArraysByRank<T> incoming(comm.size());
  if (comm.is_one_process()) {
    const auto all = share_among_threads(comm, outgoing);
    for (int from = 0; from < comm.size(); ++from) incoming[from] = (*all[from])[comm.rank()];
    return incoming;
  }
  std::vector<std::vector<std::size_t>> sizes(comm.size());
  std::vector<std::vector<T>> joined(comm.size());
  std::vector<Communicator::Bytes> messages(comm.size());
  for (int to = 0; to < comm.size(); ++to) {
    if (to == comm.rank()) continue;
    for (const Array<T>& array : outgoing[to]) {
      sizes[to].push_back(array.size());
      if (outgoing[to].size() > 1) joined[to].insert(joined[to].end(), array.begin(), array.end());
    }
    messages[to] = std::as_bytes(outgoing[to].size() == 1 ? outgoing[to].front().span()
                                                          : std::span<const T>(joined[to]));
  }
  sizes = comm.all_to_all(sizes);
  std::vector<std::shared_ptr<T[]>> stores(comm.size());
  comm.exchange(messages, [&](int from, std::size_t bytes) {
    stores[from] = std::make_unique_for_overwrite<T[]>(bytes / sizeof(T));
    return reinterpret_cast<std::byte*>(stores[from].get());
  });

  incoming[comm.rank()] = outgoing[comm.rank()];
  for (int from = 0; from < comm.size(); ++from) {
    const T* next = stores[from].get();
    for (const std::size_t size : sizes[from]) {
      incoming[from].emplace_back(stores[from], std::span(next, size));
      next += size;
    }
  }
  return incoming;
}

/// Takes an array for each item of a batch. Returns, for each item that this rank owns, the array
/// from each rank.
template <Plain T>
std::vector<std::vector<Array<T>>> send_to_owners(const Communicator& comm,
                                                  const std::vector<Array<T>>& items) {
  ArraysByRank<T> outgoing(comm.size());
  for (std::size_t item = 0; item < items.size(); ++item) {
    outgoing[item % comm.size()].push_back(items[item]);
  }
  std::vector<std::vector<Array<T>>> owned(outgoing[comm.rank()].size());
  for (const std::vector<Array<T>>& from_rank : exchange_arrays(comm, outgoing)) {
    for (std::size_t item = 0; item < owned.size(); ++item) owned[item].push_back(from_rank[item]);
  }
  return owned;
}

}  // namespace leanset
