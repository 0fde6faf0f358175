#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "leanset/context.hpp"
#include "leanset/results.hpp"
#include "parallel/communicator.hpp"
#include "parallel/monitor.hpp"

namespace leanset {

/// A workflow under way, as one rank sees it.
struct Job {
  const Communicator& comm;
  const Context& context;
  /// Its notes and progress reach the caller from the root alone.
  Monitor monitor;
  /// Only the root's are returned, but every rank adds the parts that have a Bulk.
  Results results;

  /// Returns `work()`, and adds its cost to the phase.
  decltype(auto) time(std::string_view phase, auto work) { return monitor.time(comm, phase, work); }
};

/// Runs `work` on each of the context's ranks, and returns the root's results.
Results run_job(const Context& context, std::uint64_t seed, const std::function<void(Job&)>& work);

/// The same for work that the first rank does alone. The others get no results.
Results run_job_on_root(const Context& context, const std::function<void(Job&)>& work);

/// Adds the timing to the results, and saves them if the context names an archive.
void finish(Job& job);

}  // namespace leanset
