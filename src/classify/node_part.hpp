#pragma once

#include <algorithm>
#include <cstdint>

#include "leanset/parallel/communicator.hpp"

namespace leanset {

/// This rank's even, contiguous part of `count` items that every node works through whole.
inline Run part_on_node(const Communicator& comm, std::uint64_t count) {
  const auto& ranks = comm.node_ranks();
  const std::uint64_t place = std::ranges::find(ranks, comm.rank()) - ranks.begin();
  const std::uint64_t first = count * place / ranks.size();
  return {first, count * (place + 1) / ranks.size() - first};
}

}  // namespace leanset
