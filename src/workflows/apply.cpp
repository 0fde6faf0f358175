#include <fmt/format.h>

#include "base/file_clash.hpp"
#include "base/option_name.hpp"
#include "leanset/reduce.hpp"
#include "reduce/apply.hpp"
#include "report/text.hpp"
#include "workflows/rows.hpp"

namespace leanset {
namespace {

void require_reduction(const Results& results) {
  if (results.find<ReductionRecord>() && results.find<DataSummary>()) return;
  const std::string name = results.path.empty() ? "the first argument" : results.path;
  if (results.find<RowSelection>()) {
    throw Error(fmt::format(
        "`apply` is not needed for {}: it kept rows of the input as they were, so a model that is "
        "trained on them takes new rows as they are",
        name));
  }
  throw Error(fmt::format("{} holds no reduction; an archive of `reduce` has one", name));
}

}  // namespace

Schema schema_of(const Results& reduction) {
  require_reduction(reduction);
  return reduction_schema(reduction.get<ReductionRecord>(), reduction.get<DataSummary>());
}

Applied apply(const Results& reduction, const Input& input, const ApplyOptions& options,
              const Context& context) {
  require_reduction(reduction);
  const auto& record = reduction.get<ReductionRecord>();
  Applied applied;
  run_job_on_root(context, [&](Job& job) {
    check_files(job, input, options.reading, {}, options.export_path);
    refuse_clashes({{{option_name("export"), options.export_path}}},
                   {{{"the archive", reduction.path}}});
    applied = apply_reduction(record, reduction.get<DataSummary>(), input, options,
                              context.overwrite, job.monitor);
    for (std::size_t at = 0; at < record.features.size(); ++at) {
      if (applied.unseen_cells[at] == 0) continue;
      job.monitor.note(fmt::format("'{}' has {} with a value that no training row had",
                                   record.features[at].name,
                                   format_count(applied.unseen_cells[at], "cell", "cells")));
    }
    job.monitor.note("wrote " + format_count(applied.rows, "row", "rows"));
  });
  return applied;
}

}  // namespace leanset
