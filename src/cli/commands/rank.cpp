#include "cli/commands.hpp"
#include "cli/data_options.hpp"
#include "cli/method_options.hpp"
#include "cli/publish.hpp"
#include "leanset/archive/results.hpp"
#include "leanset/table/distinct.hpp"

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
    declare_data(options, paths_, reading_);
    declare_ranking(options, ranking_);
  }

  ExitStatus run(Context& context) override {
    const Communicator& comm = context.comm;
    Data data = read_data(comm, paths_, reading_, context.monitor);
    data.shard =
        context.monitor.time(comm, "distinct", [&] { return distinct_rows(comm, data.shard); });
    ranking_.seed = context.common.seed;
    publish(context, {.data = data.summary,
                      .ranking = rank_features(comm, data.shard, ranking_, context.monitor)});
    return exit_done;
  }

 private:
  std::vector<std::string> paths_;
  ReadOptions reading_;
  RankingOptions ranking_;
};

}  // namespace

std::unique_ptr<Command> rank_command() {
  return std::make_unique<RankCommand>();
}

}  // namespace leanset::cli
