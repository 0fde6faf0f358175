#include "cli/ranking_options.hpp"

namespace leanset::cli {

void declare_ranking(Options& options, RankingOptions& ranking) {
  options.push_back({.names = "--queries",
                     .value_name = "N",
                     .help = "About how many distinct rows ReliefF averages over (default: all "
                             "up to 250,000, then a sample)",
                     .target = &ranking.queries,
                     .at_least = 100});
}

}  // namespace leanset::cli
