#include "leanset/synth.hpp"

#include <fmt/format.h>

#include "base/option_name.hpp"
#include "report/text.hpp"
#include "synth/synth.hpp"
#include "workflows/job.hpp"

namespace leanset {
namespace {

void note_classes(Job& job, const SynthOptions& options) {
  const SynthSummary& made = job.results.get<SynthSummary>();
  std::vector<std::string> counts;
  counts.reserve(made.classes.size());
  for (std::size_t label = 0; label < made.classes.size(); ++label) {
    counts.push_back(format_count(made.class_counts[label]) + " " + made.classes[label]);
  }
  job.monitor.note(fmt::format(
      "wrote {} to {}: {}", format_count(options.rows, "synthetic row", "synthetic rows"),
      options.export_path == "-" ? "standard output" : options.export_path, format_list(counts)));
}

}  // namespace

SynthSummary synth(const SynthOptions& options, const Context& context) {
  require_at_least(option_name("rows"), options.rows, 1);
  const Results results = run_job(context, options.seed, [&](Job& job) {
    TableWriter writer(job.comm, options.export_path,
                       {.overwrite = context.overwrite, .relation = "synthetic flows"});
    job.results.add(write_synthetic_flows(job.comm, options, writer, job.monitor));
    writer.finish();
    note_classes(job, options);
  });
  return results.get<SynthSummary>();
}

}  // namespace leanset
