#include "leanset/synth.hpp"
#include "cli/commands.hpp"
#include "cli/data_options.hpp"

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
    options.add("--rows N", &options_.rows, "how many rows to make", {.required = true});
    declare_export(options, options_.export_path, Export::required);
  }

  std::optional<Results> run(const CommonOptions& common) override {
    options_.seed = common.seed;
    synth(options_, common.context);
    return std::nullopt;
  }

 private:
  SynthOptions options_;
};

}  // namespace

std::unique_ptr<Command> synth_command() {
  return std::make_unique<SynthCommand>();
}

}  // namespace leanset::cli
