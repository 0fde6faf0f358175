#include "leanset/io/inspect.hpp"

#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "leanset/archive/inspection.hpp"
#include "leanset/archive/run.hpp"

namespace leanset::cli {
namespace {

class InspectCommand : public Command {
 public:
  About about() const override {
    return {.name = "inspect",
            .summary = "Say what was read from the files, and what was left out",
            .example = "leanset inspect flows.csv"};
  }

  void declare(Options& options) override { declare_data(options, paths_, reading_); }

  int run(Context& context) override {
    const Data data = read_data(context.comm, paths_, reading_, context.monitor);
    const Inspection inspection = context.monitor.time(context.comm, "inspection",
                                                       [&] { return inspect(context.comm, data); });
    Group results;
    store(results, data.summary);
    store(results, inspection);
    publish(context, std::move(results));
    return 0;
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
