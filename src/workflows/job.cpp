#include "workflows/job.hpp"

#include <utility>

#include "archive/file.hpp"
#include "base/option_name.hpp"
#include "base/output_file.hpp"
#include "parallel/ranks.hpp"
#include "results/tree.hpp"

namespace leanset {
namespace {

Job start_job(const Communicator& comm, const Context& context, std::uint64_t seed) {
  Job job{comm, context};
  job.results.provenance = {.program_version = std::string(version()),
                            .seed = seed,
                            .ranks = comm.size(),
                            .job = context.job};
  if (comm.is_root()) {
    if (!context.archive.empty()) check_output(context.archive, context.overwrite);
    if (context.progress) job.monitor.progress = context.progress;
    if (context.note) {
      job.monitor.note = [&context](std::string_view text) {
        context.note(spell_options(text, context.spelling));
      };
    }
  }
  comm.barrier();
  return job;
}

}  // namespace

Results run_job(const Context& context, std::uint64_t seed, const std::function<void(Job&)>& work) {
  require_at_least(option_name("checkpoint-every"), context.checkpoint_seconds.value_or(0), 0);
  Results results;
  run_on_ranks(context, [&](const Communicator& comm) {
    Job job = start_job(comm, context, seed);
    work(job);
    // Every MPI rank keeps its results, so that they can save a Bulk together.
    if (comm.is_root() || context.ranks) results = std::move(job.results);
  });
  return results;
}

Results run_job_on_root(const Context& context, const std::function<void(Job&)>& work) {
  Results results;
  run_on_ranks({.threads = 1, .ranks = context.ranks}, [&](const Communicator& comm) {
    if (!comm.is_root()) return;
    Context alone = context;
    alone.threads = 1;
    alone.ranks = nullptr;
    results = run_job(alone, 1, work);
  });
  return results;
}

void finish(Job& job) {
  const Context& context = job.context;
  if (!job.results.find<Timing>()) job.results.add(job.monitor.timing(job.comm));
  if (!context.archive.empty()) {
    save_archive(job.comm, to_tree(job.results), context.archive, context.overwrite);
  }
  job.monitor.progress("", 1);
}

}  // namespace leanset
