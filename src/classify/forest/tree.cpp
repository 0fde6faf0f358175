// Grows a classification tree depth first (Breiman, Friedman, Olshen and Stone, "Classification and
// Regression Trees", 1984). A node's rows are a stretch of one array, which a split partitions in
// place. The partition is stable, so the rows stay grouped by class, as cuts.hpp needs them.

#include "classify/forest/tree.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "base/assert.hpp"
#include "classify/forest/bootstrap.hpp"
#include "classify/forest/cuts.hpp"

namespace leanset::forest {
namespace {

class Grower {
 public:
  Grower(const Levels& levels, const RowsByClass& sample, TreeLimits limits)
      : levels_(levels),
        sample_(sample),
        limits_(limits),
        features_(levels.axes.size()),
        tries_(static_cast<std::size_t>(std::sqrt(features_.size()))),
        entries_(sample.rows.size()),
        spare_entries_(sample.rows.size()),
        gathered_(sample.rows.size()),
        chosen_(sample.rows.size()),
        pure_vote_(sample.labels.back() + 1) {}

  void grow(Random random, Trees& trees) {
    std::iota(features_.begin(), features_.end(), 0);
    nodes_.assign(1, {});
    votes_.clear();
    for (const ClassId label : sample_.labels) {
      pure_vote_[label] = votes_.size();
      votes_.push_back({1, label, true});
    }

    pending_.push_back(draw_bootstrap(random));
    while (!pending_.empty()) {
      const Pending node = pending_.back();
      pending_.pop_back();
      const NodeRows rows{{&entries_[node.first_entry], node.entries},
                          std::span(runs_).subspan(node.first_run)};
      const bool may_split =
          rows.runs.size() > 1 && node.depth < limits_.max_depth && !is_too_small(rows);
      if (const auto split = may_split ? choose_split(rows, random) : std::nullopt) {
        divide(node, *split);
      } else {
        nodes_[node.index] = Node::leaf(node.index, add_votes(rows));
        runs_.resize(node.first_run);
      }
    }

    trees.sizes.push_back(
        {static_cast<std::uint32_t>(nodes_.size()), static_cast<std::uint32_t>(votes_.size())});
    trees.nodes.insert(trees.nodes.end(), nodes_.begin(), nodes_.end());
    trees.votes.insert(trees.votes.end(), votes_.begin(), votes_.end());
  }

 private:
  /// A node that is yet to be grown. The runs of the latest one are the last in `runs_`.
  struct Pending {
    std::uint32_t index;
    std::uint32_t first_entry;
    std::uint32_t entries;
    std::uint32_t first_run;
    int depth;
  };

  /// The feature's levels are in this lane of `chosen_`.
  struct Split {
    std::uint32_t feature;
    std::uint32_t lane;
    std::int32_t level;
  };

  /// For smooth leaves: under 20 rows, and under a twentieth of the sample's of each of its
  /// classes.
  bool is_too_small(const NodeRows& rows) const {
    constexpr std::size_t fewest = 20;
    const std::size_t count = rows.entries.size();
    if (!limits_.smooth_leaves || count >= fewest) return false;
    return std::ranges::all_of(rows.runs, [&](const ClassRun& run) {
      const auto at = std::ranges::lower_bound(sample_.labels, run.label) - sample_.labels.begin();
      return fewest * count < sample_.starts[at + 1] - sample_.starts[at];
    });
  }

  Pending draw_bootstrap(Random& random) {
    std::uint32_t drawn = 0;
    // A tiny sample's bootstrap may come out empty.
    while (drawn == 0) {
      for (std::size_t c = 0; c < sample_.labels.size(); ++c) {
        const std::uint32_t before = drawn;
        for (std::uint32_t row = sample_.starts[c]; row < sample_.starts[c + 1]; ++row) {
          const float count = bootstrap_count(sample_.weights[row], random);
          entries_[drawn] = {row, count};
          drawn += count > 0;
        }
        if (drawn > before) runs_.push_back({drawn - before, sample_.labels[c]});
      }
    }
    return {.entries = drawn};
  }

  /// The best of `tries_` random features, or if all those are constant, the next that is not.
  std::optional<Split> choose_split(const NodeRows& rows, Random& random) {
    std::optional<Split> best;
    float least = std::numeric_limits<float>::infinity();
    for (std::size_t tried = 0; tried < features_.size() && (tried < tries_ || !best);) {
      const bool is_extra = tried >= tries_;
      const std::size_t count =
          std::min(features_at_once, (is_extra ? features_.size() : tries_) - tried);
      PerFeature<std::uint32_t> drawn;
      for (std::size_t lane = 0; lane < count; ++lane, ++tried) {
        std::swap(features_[tried], features_[tried + random.below(features_.size() - tried)]);
        drawn[lane] = features_[tried];
      }
      std::fill(drawn.begin() + count, drawn.end(), drawn[0]);

      const Cuts cuts = best_cuts(levels_, drawn, rows, gathered_.data());
      const auto* const winner =
          is_extra ? std::ranges::find_if(cuts.impurity, [&](float x) { return x < least; })
                   : std::ranges::min_element(cuts.impurity);
      if (winner == cuts.impurity.end() || *winner >= least) continue;
      const auto lane = static_cast<std::uint32_t>(winner - cuts.impurity.begin());
      least = *winner;
      best = {drawn[lane], lane, cuts.level[lane]};
      std::swap(gathered_, chosen_);
    }
    return best;
  }

  /// Parts the node's entries, keeping their order and so their runs, and queues both children.
  void divide(const Pending& node, const Split& split) {
    Entry* const entries = &entries_[node.first_entry];
    Entry* const spare = spare_entries_.data();
    const PerFeature<Level>* const chosen = chosen_.data();
    std::uint32_t left = 0;
    std::uint32_t i = 0;
    // The threshold lies between the nearest levels on the two sides. A row's distance from the
    // cut is huge as an unsigned number on the side that it is not on, so no branch is needed.
    auto gap_below = std::numeric_limits<std::uint32_t>::max();
    auto gap_above = gap_below;
    std::uint32_t kept_runs = node.first_run;
    spare_runs_.clear();
    for (const ClassRun run : std::span(runs_).subspan(node.first_run)) {
      const std::uint32_t left_before = left;
      for (const std::uint32_t end = i + run.count; i < end; ++i) {
        const std::int32_t below = split.level - chosen[i][split.lane];
        const Entry entry = entries[i];
        entries[left] = entry;
        spare[i - left] = entry;
        left += below >= 0;
        gap_below = std::min<std::uint32_t>(gap_below, below);
        gap_above = std::min<std::uint32_t>(gap_above, ~below);
      }
      const std::uint32_t went_left = left - left_before;
      if (went_left > 0) runs_[kept_runs++] = {went_left, run.label};
      if (went_left < run.count) spare_runs_.push_back({run.count - went_left, run.label});
    }
    LEANSET_ASSERT(left > 0 && left < node.entries);
    std::copy_n(spare, node.entries - left, entries + left);
    runs_.resize(kept_runs);
    runs_.insert(runs_.end(), spare_runs_.begin(), spare_runs_.end());

    const double threshold =
        levels_.axes[split.feature].between(split.level - gap_below, split.level + 1 + gap_above);
    const auto child = static_cast<std::uint32_t>(nodes_.size());
    nodes_[node.index] = {threshold, child, split.feature};
    nodes_.resize(child + 2);
    pending_.push_back({child, node.first_entry, left, node.first_run, node.depth + 1});
    pending_.push_back(
        {child + 1, node.first_entry + left, node.entries - left, kept_runs, node.depth + 1});
  }

  /// Returns the leaf's first vote. All pure leaves of a class share one.
  std::uint32_t add_votes(const NodeRows& rows) {
    if (rows.runs.size() == 1) return pure_vote_[rows.runs[0].label];
    const auto weight_of = [](std::span<const Entry> entries) {
      double weight = 0;
      for (const Entry& entry : entries) weight += entry.weight;
      return weight;
    };
    const double total = weight_of(rows.entries);
    const std::size_t first_vote = votes_.size();
    std::size_t first = 0;
    for (const ClassRun& run : rows.runs) {
      const double share = weight_of(rows.entries.subspan(first, run.count)) / total;
      votes_.push_back({static_cast<float>(share), run.label, false});
      first += run.count;
    }
    votes_.back().is_last = true;
    return first_vote;
  }

  const Levels& levels_;
  const RowsByClass& sample_;
  TreeLimits limits_;
  std::vector<std::uint32_t> features_;
  std::size_t tries_;
  std::vector<Entry> entries_;
  std::vector<Entry> spare_entries_;
  std::vector<ClassRun> runs_;
  std::vector<ClassRun> spare_runs_;
  std::vector<PerFeature<Level>> gathered_;
  std::vector<PerFeature<Level>> chosen_;
  std::vector<Pending> pending_;
  std::vector<std::uint32_t> pure_vote_;
  std::vector<Node> nodes_;
  std::vector<Vote> votes_;
};

}  // namespace

Trees grow_trees(const Levels& levels, const RowsByClass& sample, std::span<const Random> streams,
                 TreeLimits limits) {
  Trees trees;
  Grower grower(levels, sample, limits);
  for (const Random& stream : streams) grower.grow(stream, trees);
  return trees;
}

}  // namespace leanset::forest
