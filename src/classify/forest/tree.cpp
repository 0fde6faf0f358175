// Grows a classification tree depth first (Breiman, Friedman, Olshen and Stone, "Classification and
// Regression Trees", 1984). The nodes that are yet to be grown keep their rows on three stacks. The
// latest node is on top of one, and a split writes its children on top of the other two, so no row
// is moved twice.

#include "classify/forest/tree.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>

#include "base/assert.hpp"
#include "classify/forest/bootstrap.hpp"
#include "classify/forest/partition.hpp"
#include "classify/forest/split_search.hpp"

namespace leanset::forest {
namespace {

/// The search for a split leaves the rows of a node this small in the cache.
constexpr std::size_t most_cached_rows = 256;

/// It is not inlined, so that the loop keeps its pointers in registers.
[[gnu::noinline]] void gather_levels(std::span<const Row> rows, const Level* levels,
                                     std::size_t stride, Level* out) {
#pragma GCC unroll 4
  for (const Row row : rows) *out++ = levels[row * stride];
}

class RowStack {
 public:
  explicit RowStack(std::size_t rows)
      : rows_(rows + partition_padding),
        runs_(std::make_unique_for_overwrite<ClassRun[]>(rows + 1)),
        top_{{rows_.data(), 0}, {runs_.get(), 0}} {}

  /// No rows, at the place where the next node's go.
  const NodeRows& top() const { return top_; }
  void push(const NodeRows& node) { top_ = {node.rows.last(0), node.runs.last(0)}; }
  /// The node's rows stay readable until this stack is next written to.
  void pop(const NodeRows& node) { top_ = {node.rows.first(0), node.runs.first(0)}; }

 private:
  std::vector<Row> rows_;
  std::unique_ptr<ClassRun[]> runs_;
  NodeRows top_;
};

class Grower {
 public:
  Grower(const Levels& levels, const RowsByClass& sample, TreeLimits limits)
      : levels_(levels),
        sample_(sample),
        limits_(limits),
        counts_(sample.rows.size()),
        search_(levels, counts_, sample.labels.size()),
        stacks_{RowStack(counts_.size()), RowStack(counts_.size()), RowStack(counts_.size())},
        gathered_(counts_.size() + partition_padding),
        splits_(std::make_unique_for_overwrite<Split[]>(counts_.size())) {
    if (!limits.smooth_leaves) return;
    class_weights_.resize(sample.labels.back() + 1);
    const Weight* const weights = sample.weights.data();
    for (std::size_t at = 0; at < sample.labels.size(); ++at) {
      class_weights_[sample.labels[at]] =
          std::reduce(weights + sample.starts[at], weights + sample.starts[at + 1]);
    }
  }

  void grow(Random random, Trees& trees) {
    search_.start_tree();
    split_count_ = 0;
    votes_.clear();
    const NodeRows& room = stacks_[0].top();
    Node root = 0;
    add_node(draw_bootstrap(sample_, random, counts_.data(), room.rows.data(), room.runs.data()),
             root, 0, 0);
    while (!pending_.empty()) {
      const Pending node = pending_.back();
      pending_.pop_back();
      stacks_[node.stack].pop(node.rows);
      const bool may_split = node.depth < limits_.max_depth && !is_too_small(node.rows);
      const std::optional<Question> question =
          may_split ? search_.choose(node.rows, random) : std::nullopt;
      *node.link = question ? add_split(node, *question) : add_mixed_leaf(node.rows);
    }

    trees.outlines.push_back({root, split_count_, static_cast<std::uint32_t>(votes_.size())});
    trees.splits.insert(trees.splits.end(), splits_.get(), splits_.get() + split_count_);
    trees.votes.insert(trees.votes.end(), votes_.begin(), votes_.end());
  }

 private:
  /// A node of several classes that is yet to be grown.
  struct Pending {
    NodeRows rows;
    /// Where its parent is to hold its number.
    Node* link;
    unsigned stack;
    int depth;
  };

  /// For smooth leaves: under 20 rows, and under a twentieth of the sample's weight of each of its
  /// classes.
  bool is_too_small(const NodeRows& node) const {
    constexpr std::size_t fewest = 20;
    const std::size_t count = node.rows.size();
    if (!limits_.smooth_leaves || count >= fewest) return false;
    return std::ranges::all_of(node.runs, [&](const ClassRun& run) {
      return std::cmp_less(fewest * count, class_weights_[run.label]);
    });
  }

  void add_node(const NodeRows& rows, Node& link, unsigned stack, int depth) {
    if (rows.runs.size() == 1) {
      link = first_leaf + rows.runs[0].label;
      return;
    }
    stacks_[stack].push(rows);
    pending_.push_back({rows, &link, stack, depth});
  }

  Node add_split(const Pending& node, const Question& question) {
    const unsigned left_stack = (node.stack + 1) % 3;
    const unsigned right_stack = (node.stack + 2) % 3;
    NodeRows left = stacks_[left_stack].top();
    NodeRows right = stacks_[right_stack].top();
    Split& split = splits_[split_count_];
    split.feature = question.feature;
    split.cut =
        partition(node.rows, gather(node.rows.rows, question.feature), question.cut, left, right);
    LEANSET_ASSERT(!left.rows.empty() && !right.rows.empty());
    add_node(left, split.left, left_stack, node.depth + 1);
    add_node(right, split.right, right_stack, node.depth + 1);
    return split_count_++;
  }

  const Level* gather(std::span<const Row> rows, std::size_t feature) {
    if (rows.size() <= most_cached_rows) {
      gather_levels(rows, &levels_.by_row[feature], levels_.axes.size(), gathered_.data());
    } else {
      gather_levels(rows, &levels_.by_feature[feature * counts_.size()], 1, gathered_.data());
    }
    return gathered_.data();
  }

  Node add_mixed_leaf(const NodeRows& node) {
    const auto weight_of = [&](std::span<const Row> rows) {
      Weight weight = 0;
      for (const Row row : rows) weight += counts_[row];
      return static_cast<double>(weight);
    };
    const double total = weight_of(node.rows);
    const Node leaf = first_mixed_leaf + votes_.size();
    std::size_t first = 0;
    for (const ClassRun& run : node.runs) {
      const double share = weight_of(node.rows.subspan(first, run.count)) / total;
      votes_.push_back({static_cast<float>(share), run.label, false});
      first += run.count;
    }
    votes_.back().is_last = true;
    return leaf;
  }

  const Levels& levels_;
  const RowsByClass& sample_;
  TreeLimits limits_;
  /// By label, and only for smooth leaves.
  std::vector<Weight> class_weights_;
  /// How often each row is in the bootstrap.
  std::vector<Weight> counts_;
  SplitSearch search_;
  std::array<RowStack, 3> stacks_;
  std::vector<Pending> pending_;
  std::vector<Level> gathered_;
  /// Pending nodes point into it, so it has room for the largest tree.
  std::unique_ptr<Split[]> splits_;
  std::uint32_t split_count_ = 0;
  std::vector<Vote> votes_;
};

}  // namespace

Trees grow_trees(const Levels& levels, const RowsByClass& sample, std::span<const Random> streams,
                 TreeLimits limits) {
  Trees trees;
  Grower grower(levels, sample, limits);
  for (const Random& stream : streams) {
    grower.grow(stream, trees);
    // The trees are much alike in size, and memory that is never written costs nothing.
    if (trees.outlines.size() == 1) trees.splits.reserve(2 * streams.size() * trees.splits.size());
  }
  return trees;
}

}  // namespace leanset::forest
