#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "parallel/communicator.hpp"
#include "parallel/message.hpp"

// The one way to hand out work. Items are dealt evenly to hosts, and a host's ranks take its items
// as they come free, so put the costly ones first. Who gets an item varies from run to run. All
// ranks make these calls together.

namespace leanset {

/// `compute(item)` for each item, on one rank. Combine what it finds by item or as integer sums.
void parallel_for(const Communicator& comm, std::size_t count,
                  const std::function<void(std::size_t item)>& compute);

template <class Result>
struct FinishedItem {
  std::size_t item;
  Result result;

  auto fields() { return std::tie(item, result); }
};

/// Gives every rank the results of all `count` items, of which each rank has finished some.
template <class Result>
std::vector<Result> share_results(const Communicator& comm, std::size_t count,
                                  std::vector<FinishedItem<Result>> own) {
  using Finished = FinishedItem<Result>;
  std::vector<Result> results(count);
  const auto enter = [&](std::vector<Finished>&& finished) {
    for (Finished& one : finished) results[one.item] = std::move(one.result);
  };
  if (comm.size() == 1) {
    enter(std::move(own));
  } else {
    for (const Message& message : comm.all_gather(to_message(std::move(own)))) {
      enter(from_message<std::vector<Finished>>(message));
    }
  }
  return results;
}

/// `compute(item)` for each item, on one rank. Every rank gets all the results.
template <class Compute, class Result = std::invoke_result_t<Compute, std::size_t>>
std::vector<Result> parallel_map(const Communicator& comm, std::size_t count, Compute compute) {
  std::vector<FinishedItem<Result>> own;
  parallel_for(comm, count, [&](std::size_t item) { own.push_back({item, compute(item)}); });
  return share_results(comm, count, std::move(own));
}

/// Takes the results of a map on the root, whatever the root is computing. Calls never overlap.
template <class Result>
struct Collector {
  /// For each result as it arrives, in no fixed order.
  std::function<void(std::size_t item, Result result)> collect;
  /// Several times a second, so that results can be saved at any moment. Once any rank has been
  /// asked to stop, or an item has failed, `stopping` is true and no further item is started.
  std::function<void(bool stopping)> poll = [](bool) {};
};

void map_messages(const Communicator& comm, std::size_t count,
                  const std::function<Message(std::size_t item)>& compute,
                  const Collector<Message>& collector);

/// As above, but the results go to the root alone. After a stop it collects the items that are
/// under way, and then throws Stopped on every rank. `compute` runs on a thread of its own, at the
/// same time as the collector, which runs on the caller's.
template <class Result>
void parallel_map(const Communicator& comm, std::size_t count, auto compute,
                  const Collector<Result>& collector) {
  const auto collect = [&](std::size_t item, const Message& message) {
    collector.collect(item, from_message<Result>(message));
  };
  map_messages(comm, count, [&](std::size_t item) { return to_message<Result>(compute(item)); },
               {collect, collector.poll});
}

}  // namespace leanset
