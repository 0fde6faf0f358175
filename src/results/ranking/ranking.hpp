#pragma once

#include <cstddef>
#include <vector>

#include "results/part.hpp"
#include "select/ranking.hpp"

namespace leanset {

void lay_out_ranking(const ArchiveLayout& root, Results& results);
/// Beside a reduction, which has more to say, only the selected features are listed.
void summarise_ranking(const Results& results, Summary& summary);
void draw_ranking(const Results& results, Figures& figures);

/// More would push the rest of a summary off the screen.
inline constexpr std::size_t most_features_shown = 100;

/// The selected features, then the others, each by falling information gain.
std::vector<std::size_t> features_best_first(const Ranking& ranking);

}  // namespace leanset
