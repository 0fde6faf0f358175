#include "leanset/inspect.hpp"
#include "cli/commands.hpp"
#include "cli/data_options.hpp"

namespace leanset::cli {
namespace {

class InspectCommand : public Command {
 public:
  About about() const override {
    return {.name = "inspect",
            .summary = "say what was read from the files, and what was left out",
            .example = "leanset inspect flows.csv"};
  }

  void declare(Options& options) override { declare_data(options, input_, reading_); }

  std::optional<Results> run(const CommonOptions& common) override {
    return inspect(input_, reading_, common.context);
  }

 private:
  Input input_;
  ReadOptions reading_;
};

}  // namespace

std::unique_ptr<Command> inspect_command() {
  return std::make_unique<InspectCommand>();
}

}  // namespace leanset::cli
