#pragma once

#include <cstddef>
#include <vector>

#include "select/ranking.hpp"

namespace leanset {

/// More would push the rest of a summary off the screen.
inline constexpr std::size_t most_features_shown = 100;

/// The selected features, then the others, each by falling information gain.
std::vector<std::size_t> features_best_first(const Ranking& ranking);

}  // namespace leanset
