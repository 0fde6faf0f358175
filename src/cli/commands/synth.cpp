#include "leanset/synth/synth.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "leanset/report/text.hpp"

namespace leanset::cli {
namespace {

class SynthCommand : public Command {
 public:
  About about() const override {
    return {.name = "synth",
            .summary = "write synthetic labelled flows, for trials and benchmarks",
            .example = "leanset synth --rows 100000 --export synthetic.csv"};
  }
  Traits traits() const override { return {.saves_results = false, .shows_results = false}; }

  void declare(Options& options) override {
    options.add("--rows N", &synth_.rows, "how many rows to make",
                {.at_least = 1, .required = true});
    declare_export(options, path_, Export::required);
  }

  ExitStatus run(Context& context) override {
    synth_.seed = context.common.seed;
    TableWriter writer(context.comm, path_,
                       {.overwrite = context.common.overwrite, .relation = "synthetic flows"});
    const SynthSummary made = write_synthetic_flows(context.comm, synth_, writer, context.monitor);
    writer.finish();

    std::vector<std::string> counts;
    counts.reserve(made.classes.size());
    for (std::size_t label = 0; label < made.classes.size(); ++label) {
      counts.push_back(format_count(made.class_counts[label]) + " " + made.classes[label]);
    }
    context.monitor.note(fmt::format(
        "wrote {} to {}: {}", format_count(synth_.rows, "synthetic row", "synthetic rows"),
        path_ == "-" ? "standard output" : path_, format_list(counts)));
    return exit_done;
  }

 private:
  SynthOptions synth_;
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> synth_command() {
  return std::make_unique<SynthCommand>();
}

}  // namespace leanset::cli
