#include "leanset/io/inspect.hpp"
#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "cli/publish.hpp"
#include "leanset/archive/results.hpp"

namespace leanset::cli {
namespace {

class InspectCommand : public Command {
 public:
  About about() const override {
    return {.name = "inspect",
            .summary = "say what was read from the files, and what was left out",
            .example = "leanset inspect flows.csv"};
  }

  void declare(Options& options) override { declare_data(options, paths_, reading_); }

  ExitStatus run(Context& context) override {
    const Data data = read_data(context.comm, paths_, reading_, context.monitor);
    Results results{.data = data.summary};
    results.inspection = context.monitor.time(context.comm, "inspection",
                                              [&] { return inspect(context.comm, data); });
    publish(context, std::move(results));
    return exit_done;
  }

 private:
  std::vector<std::string> paths_;
  ReadOptions reading_;
};

}  // namespace

std::unique_ptr<Command> inspect_command() {
  return std::make_unique<InspectCommand>();
}

}  // namespace leanset::cli
