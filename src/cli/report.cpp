#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "leanset/archive/file.hpp"
#include "leanset/parallel/session.hpp"
#include "leanset/report/summary.hpp"

namespace leanset::cli {
namespace {

class Report : public Command {
  About about() const override {
    return {.name = "report",
            .summary = "Show archives again: as a summary, a page, figures or tables",
            .example = "leanset report bayes.h5 forest.h5 --html curves.html",
            .publishes = false,
            .seeded = false,
            .root_only = true};
  }

  void declare(Options& options) override {
    options.push_back({.names = "archives",
                       .value_name = "ARCHIVE",
                       .help = "archives written with -o; several are compared",
                       .target = &paths_,
                       .required = true,
                       .is_path = true});
  }

  int run(Context&) override {
    for (const std::string& path : paths_) print(stdout, to_text(summarise(load_archive(path))));
    return exit_done;
  }

  std::vector<std::string> paths_;
};

}  // namespace

std::unique_ptr<Command> report_command() {
  return std::make_unique<Report>();
}

}  // namespace leanset::cli
