#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "leanset/reduce.hpp"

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
    declare_rows(options, input_, options_.reading);
    declare_export(options, options_.export_path, Export::required);
  }

  std::optional<Results> run(const CommonOptions& common) override {
    options_.filter = common.export_filter;
    apply(load(archive_), input_, options_, common.context);
    return std::nullopt;
  }

 private:
  std::string archive_;
  Input input_;
  ApplyOptions options_;
};

}  // namespace

std::unique_ptr<Command> apply_command() {
  return std::make_unique<ApplyCommand>();
}

}  // namespace leanset::cli
