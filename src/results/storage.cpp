#include "archive/file.hpp"
#include "leanset/report.hpp"
#include "leanset/results.hpp"
#include "parallel/ranks.hpp"
#include "results/tree.hpp"

namespace leanset {

void save(const Results& results, const std::string& path, const Context& context) {
  run_on_ranks({.threads = 1, .ranks = context.ranks}, [&](const Communicator& comm) {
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
