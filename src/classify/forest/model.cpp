// Scores rows a block at a time. A block's rows are put in an order in which neighbours take much
// the same paths, and go down the trees in groups. There are two ways down: one for small forests
// (indexed_descent.hpp) and one for any (group_descent.hpp).
//
// Scores need every tree. In a large forest, a prediction drops a row once the remaining trees
// cannot change its class.

#include "classify/forest/model.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "classify/binding.hpp"
#include "classify/forest/group_descent.hpp"
#include "classify/forest/indexed_descent.hpp"
#include "classify/forest/path_order.hpp"
#include "classify/forest/used_cuts.hpp"
#include "classify/forest/vote_sums.hpp"
#include "classify/scores.hpp"

namespace leanset::forest {
namespace {

/// The size of a block's levels and sums. The more rows it has, the more alike its neighbours are.
constexpr std::size_t block_bytes = 4 << 20;
constexpr std::size_t indexed_rows = IndexedDescent::groups * group_rows;

/// The lead over all other classes that excuses a row from the remaining trees, given the numbers
/// of trees that have voted and that have not.
using Lead = float (*)(float voted, float remaining);

float no_lead_suffices(float, float) {
  return std::numeric_limits<float>::infinity();
}
/// The half allows for the rounding of shares.
float unassailable_lead(float, float remaining) {
  return remaining + 0.5F;
}
/// If a quarter of the trees dissent on a row, the first 17 miss it less than once in 100.
float unanimous_lead(float voted, float) {
  return voted;
}

struct ScoringForest {
  Parameters parameters;
  bool is_small;
};

class ForestPredictor : public Predictor {
 public:
  ForestPredictor(const Communicator&, const ScoringForest& model, const PreparedTable& table)
      : forest_(model.parameters), is_small_(model.is_small) {
    finders_.reserve(forest_.axes.size());
    for (const Axis& axis : forest_.axes) {
      finders_.emplace_back(axis, table.table().features[axis.column]);
    }
    const Split* splits = forest_.splits.data();
    const Vote* votes = forest_.votes.data();
    trees_.reserve(forest_.outlines.size());
    for (const Trees::Outline& tree : forest_.outlines) {
      trees_.push_back({tree.root, splits, votes});
      splits += tree.splits;
      votes += tree.votes;
    }
  }

  Grid<double> scores(std::span<const Row> rows) const override {
    return mean_votes(rows, no_lead_suffices);
  }

  Grid<double> rough_scores(std::span<const Row> rows) const override {
    return mean_votes(rows, unanimous_lead);
  }

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    std::vector<ClassId> predicted(rows.size());
    vote(rows, unassailable_lead,
         [&](std::size_t i, std::span<const double> sums) { predicted[i] = first_highest(sums); });
    return predicted;
  }

 private:
  Grid<double> mean_votes(std::span<const Row> rows, Lead lead) const {
    Grid<double> means({rows.size(), forest_.classes});
    vote(rows, lead, [out = means.values.data()](std::size_t i, std::span<const double> sums) {
      // A leaf's shares are rounded, so their sum is not quite the number of trees.
      const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
      std::ranges::transform(sums, out + i * sums.size(), [=](double sum) { return sum / total; });
    });
    return means;
  }

  /// Calls `use(position, summed shares)` for each row.
  void vote(std::span<const Row> rows, Lead lead, auto use) const {
    constexpr std::size_t bytes_for_ordering = 32;
    const std::size_t row_bytes =
        finders_.size() * sizeof(Level) + forest_.classes * sizeof(float) + bytes_for_ordering;
    const std::size_t block_rows = (block_bytes / row_bytes / indexed_rows + 1) * indexed_rows;
    std::optional<IndexedDescent> indexed;
    if (is_small_) indexed.emplace(forest_, trees_);
    const std::size_t few_rows = (is_small_ ? indexed_rows : group_rows) / 2;
    for_each_block(rows, block_rows, [&](std::size_t first, std::span<const Row> block) {
      VoteSums sums(finders_, forest_.classes, block,
                    order_by_paths(finders_, trees_, block, few_rows));
      const auto use_row = [&](std::size_t i, std::span<const double> own) { use(first + i, own); };
      if (indexed) {
        for (std::size_t group = 0; group < sums.groups(); group += IndexedDescent::groups) {
          indexed->add_votes(sums.levels_of(group), sums.sums_of(group));
        }
      } else {
        vote_in_rounds(sums, lead, use_row);
      }
      sums.settle(0, use_row);
    });
  }

  void vote_in_rounds(VoteSums& sums, Lead lead, const auto& use) const {
    GroupDescent descent(forest_.classes);
    for (std::size_t voted = 0; voted < trees_.size(); voted += GroupDescent::most_trees) {
      const std::span<const TreeView> remaining = std::span(trees_).subspan(voted);
      const float needed = lead(static_cast<float>(voted), static_cast<float>(remaining.size()));
      if (voted > 0 && needed <= static_cast<float>(voted)) sums.settle(needed, use);
      const auto trees = remaining.first(std::min(GroupDescent::most_trees, remaining.size()));
      for (std::size_t group = 0; group < sums.groups(); ++group) {
        descent.add_votes(trees, sums.levels_of(group), sums.rows_of(group), sums.sums_of(group));
      }
    }
  }

  const Parameters& forest_;
  bool is_small_;
  std::vector<LevelFinder> finders_;
  std::vector<TreeView> trees_;
};

}  // namespace

std::unique_ptr<Model> make_model(const Table& training, Parameters parameters) {
  if (std::optional<Parameters> small = with_used_cuts_only(parameters)) {
    return model_with<ForestPredictor>(training, ScoringForest{std::move(*small), true});
  }
  return model_with<ForestPredictor>(training, ScoringForest{std::move(parameters), false});
}

}  // namespace leanset::forest
