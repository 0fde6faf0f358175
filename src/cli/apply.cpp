#include "leanset/reduce/apply.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "leanset/archive/file.hpp"
#include "leanset/archive/reduction.hpp"
#include "leanset/archive/run.hpp"
#include "leanset/report/text.hpp"

namespace leanset::cli {
namespace {

class ApplyCommand : public Command {
 public:
  About about() const override {
    return {.name = "apply",
            .summary = "Put new rows, labelled or not, through a stored reduction",
            .example = "leanset apply reduction.h5 today.csv --export today-binned.csv",
            .publishes = false,
            .seeded = false,
            .root_only = true};
  }

  void declare(Options& options) override {
    options.push_back({.names = "archive",
                       .value_name = "ARCHIVE",
                       .help = "what reduce -o wrote",
                       .target = &archive_,
                       .required = true,
                       .is_path = true});
    declare_rows(options, apply_.inputs, apply_.reading);
    declare_export(options, apply_.output).required = true;
  }

  int run(Context& context) override {
    const Group archive = load_archive(archive_);
    const auto reduction = load<ReductionRecord>(archive);
    apply_.originals = reduction.options.originals;
    apply_.overwrite = context.common.overwrite;
    const Applied applied = apply_to_files(reduction.features, load<DataSummary>(archive), apply_);

    for (std::size_t at = 0; at < reduction.features.size(); ++at) {
      if (applied.unseen_cells[at] == 0) continue;
      context.monitor.note(fmt::format("'{}' has {} with a value that no training row had",
                                       reduction.features[at].name,
                                       format_count(applied.unseen_cells[at], "cell", "cells")));
    }
    context.monitor.note("wrote " + format_count(applied.rows, "row", "rows"));
    return 0;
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
