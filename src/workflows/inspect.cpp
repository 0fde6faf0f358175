#include "leanset/inspect.hpp"

#include "inspect/inspect.hpp"
#include "workflows/rows.hpp"

namespace leanset {

Results inspect(const Input& input, const ReadOptions& options, const Context& context) {
  return run_job(context, 1, [&](Job& job) {
    check_files(job, input, options);
    const Data data = read_rows(job, input, options);
    job.results.add(job.time("inspection", [&] { return inspect(job.comm, data); }));
    finish(job);
  });
}

}  // namespace leanset
