#include "archive/file.hpp"
#include "archive/results.hpp"
#include "leanset/report.hpp"
#include "leanset/results.hpp"
#include "parallel/ranks.hpp"

namespace leanset {

void save(const Results& results, const std::string& path, const Context& context) {
  run_on_ranks({.threads = 1, .ranks = context.ranks}, [&](const Communicator& comm) {
    save_archive(comm, to_tree(results), path, context.overwrite);
  });
}

Results load(const std::string& path) {
  return from_tree(load_archive(path));
}

std::string to_json(const Results& results) {
  return to_json(to_tree(results));
}

}  // namespace leanset
