#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "parallel/communicator.hpp"
#include "parallel/node_memory.hpp"

namespace leanset {

/// Hands each of `count` items to one rank. Items are dealt to nodes like cards, back and forth,
/// and a node's ranks take its items as they come free, so put the costly ones first. Who gets an
/// item varies from run to run: combine results by item number, or as integer sums.
class WorkQueue {
 public:
  /// All ranks construct it together. After that no rank waits for another.
  WorkQueue(const Communicator& comm, std::size_t count);
  std::optional<std::size_t> next();

 private:
  Communicator comm_;
  std::size_t count_;
  NodeBytes taken_;
};

struct Errands {
  std::size_t count = 0;
  std::function<std::vector<std::int64_t>(std::size_t item)> compute;
  /// Called on the root for each result as it arrives, in no fixed order.
  std::function<void(std::size_t item, std::span<const std::int64_t> result)> collect;
  /// Asked on every rank between items. One rank's yes stops them all.
  std::function<bool()> should_stop = [] { return false; };
};

/// Works through a WorkQueue, the root included. Returns whether every item was collected.
bool run_errands(const Communicator& comm, const Errands& errands);

}  // namespace leanset
