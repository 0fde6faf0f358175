#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "parallel/communicator.hpp"

namespace leanset {

/// The threaded half of run_on_ranks.
void run_on_threads(int count, const std::function<bool()>& should_stop,
                    const std::function<void(const Communicator&)>& job);

std::vector<std::shared_ptr<const void>> share_pointers(const Communicator& comm,
                                                        const std::shared_ptr<const void>& own);

/// Each rank's object, on every rank, with no copy. The ranks must be one process.
template <class T>
std::vector<std::shared_ptr<const T>> share_among_threads(const Communicator& comm, T own) {
  std::vector<std::shared_ptr<const T>> all;
  for (const auto& object : share_pointers(comm, std::make_shared<const T>(std::move(own)))) {
    all.push_back(std::static_pointer_cast<const T>(object));
  }
  return all;
}

}  // namespace leanset
