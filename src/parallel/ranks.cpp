#include "parallel/ranks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/option_name.hpp"
#include "parallel/cores.hpp"
#include "parallel/processes.hpp"
#include "parallel/threads.hpp"

namespace leanset {

void run_on_ranks(const Context& context, const std::function<void(const Communicator&)>& job) {
  constexpr int most_threads = 1024;
  if (context.threads && (*context.threads < 1 || *context.threads > most_threads)) {
    throw UsageError(fmt::format("{}: '{}' must be from 1 to {}", option_name("threads"),
                                 *context.threads, most_threads));
  }
  if (!context.ranks) {
    const int threads =
        context.threads ? *context.threads : std::min(allowed_cores(), most_threads);
    run_on_threads(threads, context.should_stop, job);
  } else if (context.ranks->size() == 1) {
    run_on_threads(1, context.should_stop, job);
  } else {
    run_on_processes(*context.ranks, context.should_stop, job);
  }
}

}  // namespace leanset
