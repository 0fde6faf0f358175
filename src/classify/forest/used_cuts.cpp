#include "classify/forest/used_cuts.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace leanset::forest {
namespace {

/// Past either of these, making and reading the index costs more than comparing levels does.
constexpr std::size_t most_splits_per_tree = 2000;
constexpr std::size_t most_used_cuts = 100'000;

/// By feature, then by rank up to its highest cut: 1 if a split cuts just below it, and else 0.
using Marks = std::vector<std::vector<std::uint16_t>>;

Marks mark_cuts(const Parameters& forest) {
  Marks marks(forest.axes.size());
  for (const Split& split : forest.splits) {
    std::vector<std::uint16_t>& own = marks[split.feature];
    const std::size_t above = rank_of(split.cut) + 1;
    if (above >= own.size()) own.resize(above + 1);
    own[above] = 1;
  }
  return marks;
}

/// `new_ranks` is by old rank, and its last entry holds for any higher ones.
Axis merge_levels(const Axis& axis, std::span<const std::uint16_t> new_ranks) {
  std::vector<double> bounds;
  if (!axis.bounds.empty()) {
    bounds.resize(new_ranks.back() + 1);
    // A new level ends where the last of its old ones does.
    for (std::size_t rank = 0; rank < new_ranks.size(); ++rank) {
      bounds[new_ranks[rank]] = axis.bounds[rank];
    }
    bounds.back() = std::numeric_limits<double>::infinity();
  }
  std::vector<Level> levels(axis.levels.size());
  std::ranges::transform(axis.levels, levels.begin(), [&](Level level) {
    return level_at(new_ranks[std::min(rank_of(level), new_ranks.size() - 1)]);
  });
  return {axis.column, std::move(bounds), std::move(levels)};
}

}  // namespace

std::optional<Parameters> with_used_cuts_only(const Parameters& forest) {
  if (forest.splits.size() > most_splits_per_tree * forest.outlines.size()) return std::nullopt;
  Marks new_ranks = mark_cuts(forest);
  std::vector<Axis> axes;
  std::vector<std::uint32_t> new_features(forest.axes.size());
  std::size_t cuts = 0;
  for (std::size_t feature = 0; feature < forest.axes.size(); ++feature) {
    std::vector<std::uint16_t>& ranks = new_ranks[feature];
    if (ranks.empty()) continue;
    std::partial_sum(ranks.begin(), ranks.end(), ranks.begin());
    cuts += ranks.back();
    if (cuts > most_used_cuts) return std::nullopt;
    new_features[feature] = axes.size();
    axes.push_back(merge_levels(forest.axes[feature], ranks));
  }
  std::vector<Split> splits(forest.splits.begin(), forest.splits.end());
  for (Split& split : splits) {
    split.cut = level_at(new_ranks[split.feature][rank_of(split.cut)]);
    split.feature = new_features[split.feature];
  }
  return Parameters{forest.classes, std::move(axes), forest.outlines, std::move(splits),
                    forest.votes};
}

}  // namespace leanset::forest
