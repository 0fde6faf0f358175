#include "cli/commands.hpp"
#include "cli/ranking_options.hpp"
#include "cli/shared_options.hpp"
#include "leanset/archive/ranking.hpp"
#include "leanset/archive/run.hpp"
#include "leanset/table/distinct.hpp"

namespace leanset::cli {
namespace {

class Rank : public Command {
 public:
  About about() const override {
    return {"rank", "Score the features and select the useful ones",
            "leanset rank flows.csv -o ranking.h5"};
  }

  void declare(Options& options) override {
    declare_data(options, paths_, reading_);
    declare_ranking(options, ranking_);
  }

  int run(Context& context) override {
    const Communicator& comm = context.comm;
    Data data = read_data(comm, paths_, reading_, context.monitor);
    data.shard =
        context.monitor.time(comm, "distinct", [&] { return distinct_rows(comm, data.shard); });
    ranking_.seed = context.common.seed;
    const Ranking ranking = rank_features(comm, data.shard, ranking_, context.monitor);

    Group results;
    store(results, data.summary);
    store(results, ranking);
    publish(context, std::move(results));
    return 0;
  }

 private:
  std::vector<std::string> paths_;
  ReadOptions reading_;
  RankingOptions ranking_;
};

}  // namespace

std::unique_ptr<Command> rank_command() {
  return std::make_unique<Rank>();
}

}  // namespace leanset::cli
