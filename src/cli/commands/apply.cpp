#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "leanset/archive/file.hpp"
#include "leanset/archive/results.hpp"
#include "leanset/base/error.hpp"
#include "leanset/reduce/apply.hpp"
#include "leanset/report/text.hpp"

namespace leanset::cli {
namespace {

class ApplyCommand : public Command {
 public:
  About about() const override {
    return {.name = "apply",
            .summary = "put new rows, labelled or not, through a stored reduction",
            .example = "leanset apply reduction.h5 today.csv --export today-binned.csv"};
  }
  Traits traits() const override {
    return {.seeded = false, .saves_results = false, .shows_results = false, .root_only = true};
  }

  void declare(Options& options) override {
    options.add("archive ARCHIVE", &archive_, "an archive of `reduce`",
                {.required = true, .file = File::read});
    declare_rows(options, apply_.inputs, apply_.reading);
    declare_export(options, apply_.output, Export::required);
  }

  ExitStatus run(Context& context) override {
    const Results stored = from_tree(load_archive(archive_));
    if (!stored.reduction || !stored.data) {
      throw Error(archive_ + " holds no reduction; `leanset reduce -o` writes one");
    }
    const std::vector<KeptFeature>& features = stored.reduction->features;
    apply_.originals = stored.reduction->options.originals;
    apply_.overwrite = context.common.overwrite;
    const Applied applied = apply_to_files(features, *stored.data, apply_);

    for (std::size_t at = 0; at < features.size(); ++at) {
      if (applied.unseen_cells[at] == 0) continue;
      context.monitor.note(fmt::format("'{}' has {} with a value that no training row had",
                                       features[at].name,
                                       format_count(applied.unseen_cells[at], "cell", "cells")));
    }
    context.monitor.note("wrote " + format_count(applied.rows, "row", "rows"));
    return exit_done;
  }

 private:
  std::string archive_;
  ApplyOptions apply_;
};

}  // namespace

std::unique_ptr<Command> apply_command() {
  return std::make_unique<ApplyCommand>();
}

}  // namespace leanset::cli
