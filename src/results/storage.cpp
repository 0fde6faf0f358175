#include "archive/file.hpp"
#include "base/file_clash.hpp"
#include "leanset/data.hpp"
#include "leanset/report.hpp"
#include "leanset/results.hpp"
#include "parallel/ranks.hpp"
#include "results/tree.hpp"

namespace leanset {
namespace {

std::vector<NamedFile> inputs_of(const Results& results) {
  std::vector<NamedFile> inputs;
  const DataSummary* const summaries[] = {results.find<DataSummary>(),
                                          results.find<TestDataSummary>()};
  for (const DataSummary* summary : summaries) {
    if (!summary) continue;
    for (const std::string& name : summary->input_names) inputs.push_back({"the data", name});
  }
  return inputs;
}

}  // namespace

void save(const Results& results, const std::string& path, const Context& context) {
  run_on_ranks({.threads = 1, .ranks = context.ranks}, [&](const Communicator& comm) {
    if (comm.is_root()) refuse_clashes({{{"the archive", path}}}, inputs_of(results));
    save_archive(comm, to_tree(results), path, context.overwrite);
  });
}

Results load(const std::string& path) {
  return from_tree(load_archive(path));
}

void write_json(const Results& results, const TextSink& sink) {
  write_json(to_tree(results), sink);
}

std::string to_json(const Results& results) {
  std::string json;
  write_json(results, [&](std::string_view piece) { json += piece; });
  return json;
}

std::vector<ReportFile> tidy_tables(std::span<const Results> runs) {
  std::vector<Group> archives;
  for (const Results& run : runs) archives.push_back(to_tree(run));
  return tidy_tables(std::move(archives));
}

}  // namespace leanset
