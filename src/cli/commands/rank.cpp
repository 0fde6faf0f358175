#include "leanset/rank.hpp"
#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "cli/method_options.hpp"

namespace leanset::cli {
namespace {

class RankCommand : public Command {
 public:
  About about() const override {
    return {.name = "rank",
            .summary = "score the features and select the useful ones",
            .example = "leanset rank flows.csv -o ranking.h5"};
  }

  void declare(Options& options) override {
    declare_data(options, input_, options_.reading);
    declare_queries(options, options_.queries);
  }

  std::optional<Results> run(const CommonOptions& common) override {
    options_.seed = common.seed;
    return rank(input_, options_, common.context);
  }

 private:
  Input input_;
  RankOptions options_;
};

}  // namespace

std::unique_ptr<Command> rank_command() {
  return std::make_unique<RankCommand>();
}

}  // namespace leanset::cli
