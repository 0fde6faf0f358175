#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "leanset/parallel/communicator.hpp"
#include "leanset/parallel/work_queue.hpp"

namespace leanset {

/// `compute(item)` for each item, on whichever rank comes free. Every rank gets all the results.
template <Plain T>
std::vector<std::vector<T>> compute_on_ranks(const Communicator& comm, std::size_t count,
                                             auto compute) {
  struct Header {
    std::uint64_t item;
    std::uint64_t length;
  };
  std::vector<Header> own_headers;
  std::vector<T> own_values;
  WorkQueue queue(comm, count);
  while (const auto item = queue.next()) {
    const std::vector<T> result = compute(*item);
    own_headers.push_back({*item, result.size()});
    own_values.insert(own_values.end(), result.begin(), result.end());
  }

  const auto headers = comm.all_gather(own_headers);
  const auto values = comm.all_gather(own_values);
  std::vector<std::vector<T>> results(count);
  for (std::size_t rank = 0; rank < headers.size(); ++rank) {
    auto next = values[rank].begin();
    for (const Header& header : headers[rank]) {
      results[header.item].assign(next, next + header.length);
      next += header.length;
    }
  }
  return results;
}

}  // namespace leanset
