#include "results/run/run.hpp"

#include <fmt/format.h>

#include "archive/layout.hpp"
#include "report/text.hpp"

namespace leanset {
namespace {

void lay_out(const ArchiveLayout& group, Timing& timing) {
  group.axis(axis::phases, timing.phases);
  if (!group.storing()) timing.seconds.resize(timing.phases.size());
  for (std::size_t phase = 0; phase < timing.phases.size(); ++phase) {
    group.attribute(timing.phases[phase], timing.seconds[phase]);
  }
  group.array("busy_seconds", {axis::phases}, timing.busy_seconds);
  group.array("imbalance", {axis::phases}, timing.imbalance);
  group.array("peak_memory", {axis::phases}, timing.peak_memory);
  group.array("bytes_sent", {axis::phases}, timing.bytes_sent);
}

}  // namespace

void lay_out_provenance(const ArchiveLayout& root, Results& results) {
  Provenance& provenance = results.provenance;
  root.attribute("program_version", provenance.program_version);
  root.attribute("seed", provenance.seed);
  root.attribute("ranks", provenance.ranks);
  root.attribute("job", provenance.job);
  if (root.has("forecast_job", !provenance.forecast_job.empty())) {
    root.attribute("forecast_job", provenance.forecast_job);
  }
}

void lay_out_timing(const ArchiveLayout& root, Results& results) {
  lay_out_part<Timing>(root.group("timing"), results, lay_out);
}

void summarise_timing(const Results& results, Summary& summary) {
  if (!results.find<Timing>()) return;
  const Timing& timing = results.get<Timing>();
  const int ranks = results.provenance.ranks;
  if (timing.phases.empty()) return;
  summary.heading(fmt::format("Time on {}", format_count(ranks, "rank", "ranks")));
  TextTable table{{"phase", "time", "peak memory"}};
  if (ranks > 1) table.header.insert(table.header.end(), {"imbalance", "sent"});
  for (std::size_t at = 0; at < timing.phases.size(); ++at) {
    table.rows.push_back({timing.phases[at], format_seconds(timing.seconds[at]),
                          format_bytes(timing.peak_memory[at]),
                          format_fixed(timing.imbalance[at], 2),
                          format_bytes(timing.bytes_sent[at])});
    table.rows.back().resize(table.header.size());
  }
  summary.table(std::move(table));
}

}  // namespace leanset
