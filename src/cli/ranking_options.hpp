#pragma once

#include "cli/command.hpp"
#include "leanset/select/ranking.hpp"

namespace leanset::cli {

/// For every command that ranks features. The seed is the command's own to pass on.
void declare_ranking(Options& options, RankingOptions& ranking);

}  // namespace leanset::cli
