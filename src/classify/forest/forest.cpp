#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include "classify/cells.hpp"
#include "classify/classifier.hpp"
#include "classify/forest/tree.hpp"
#include "parallel/node_memory.hpp"

namespace leanset::forest {
namespace {

/// Test rows that pass through each tree together, and the votes that they have had.
class Ballot {
 public:
  Ballot(std::size_t features, std::size_t classes)
      : features_(std::max<std::size_t>(features, 1)), classes_(classes) {}

  void open(const Table& test, std::span<const Axis> axes, std::span<const Row> rows) {
    places_.resize(rows.size() * features_);
    fill_by_columns(places_.data(), rows.size(), features_, {0, axes.size()},
                    [&](std::size_t feature, double* column) {
                      axes[feature].locate(test.features[feature], rows, column);
                    });
    shares_.assign(rows.size() * classes_, 0);
    undecided_.resize(rows.size());
    std::iota(undecided_.begin(), undecided_.end(), 0);
    walks_.resize(rows.size() + abreast);
    arrived_.resize(rows.size() + 1);
  }

  bool is_decided() const { return undecided_.empty(); }

  void add_tree(const Node* nodes, const Vote* votes) {
    std::size_t walking = undecided_.size();
    for (std::size_t i = 0; i < walking; ++i) walks_[i] = {undecided_[i], 0};
    std::size_t arrived = 0;
    while (walking > 0) {
      std::fill_n(&walks_[walking], abreast, walks_[0]);
      for (std::size_t i = 0; i < walking; i += abreast) descend(nodes, &walks_[i]);
      const std::size_t walked = std::exchange(walking, 0);
      for (std::size_t i = 0; i < walked; ++i) {
        const Walk walk = walks_[i];
        const bool is_leaf = nodes[walk.node].left == walk.node;
        walks_[walking] = arrived_[arrived] = walk;
        walking += !is_leaf;
        arrived += is_leaf;
      }
    }
    for (const Walk walk : std::span(arrived_).first(arrived)) {
      const Vote* vote = votes + nodes[walk.node].first_vote();
      do {
        shares_[walk.row * classes_ + vote->label] += vote->share;
      } while (!vote++->is_last);
    }
  }

  /// Lets go of the rows whose leading class the remaining trees cannot overtake.
  void settle(std::size_t trees_left) {
    std::erase_if(undecided_, [&](std::uint32_t row) {
      double first = 0;
      double second = 0;
      for (const double share : shares_of(row)) {
        second = std::max(second, std::min(first, share));
        first = std::max(first, share);
      }
      return first - second > static_cast<double>(trees_left);
    });
  }

  ClassId winner(std::size_t row) const {
    const auto shares = shares_of(row);
    return static_cast<ClassId>(std::ranges::max_element(shares) - shares.begin());
  }

 private:
  struct Walk {
    std::uint32_t row;
    std::uint32_t node;
  };

  /// A step waits for two loads in turn, so several rows walk side by side.
  static constexpr std::size_t abreast = 6;
  static constexpr int steps = 4;

  void descend(const Node* nodes, Walk* walks) const {
    std::array<const double*, abreast> places;
    std::array<std::uint32_t, abreast> at;
    for (std::size_t i = 0; i < abreast; ++i) {
      places[i] = &places_[walks[i].row * features_];
      at[i] = walks[i].node;
    }
    for (int step = 0; step < steps; ++step) {
      for (std::size_t i = 0; i < abreast; ++i) {
        const Node& node = nodes[at[i]];
        at[i] = node.left + (places[i][node.feature] > node.threshold);
      }
    }
    for (std::size_t i = 0; i < abreast; ++i) walks[i].node = at[i];
  }

  std::span<const double> shares_of(std::size_t row) const {
    return {&shares_[row * classes_], classes_};
  }

  std::size_t features_;
  std::size_t classes_;
  std::vector<double> places_;  ///< [row, feature]
  std::vector<double> shares_;  ///< [row, class]
  std::vector<std::uint32_t> undecided_;
  std::vector<Walk> walks_;
  std::vector<Walk> arrived_;
};

class ForestModel : public TestedModel {
 public:
  /// Joins the ranks' trees in rank order, once a node.
  ForestModel(const Communicator& comm, const Table& test, std::vector<Axis> axes, const Trees& own)
      : test_(test),
        axes_(std::move(axes)),
        sizes_(concatenate<Trees::Size>(comm, own.sizes)),
        nodes_(concatenate<Node>(comm, own.nodes)),
        votes_(concatenate<Vote>(comm, own.votes)) {}

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    constexpr std::size_t block_rows = 1024;
    constexpr std::size_t trees_between_counts = 10;
    std::vector<ClassId> predicted;
    predicted.reserve(rows.size());
    Ballot ballot(axes_.size(), test_.classes.size());
    for (std::size_t first = 0; first < rows.size(); first += block_rows) {
      const auto block = rows.subspan(first, std::min(block_rows, rows.size() - first));
      ballot.open(test_, axes_, block);
      const Node* nodes = nodes_.data();
      const Vote* votes = votes_.data();
      const std::size_t majority = sizes_.size() / 2 + 1;
      for (std::size_t done = 0; done < sizes_.size() && !ballot.is_decided();) {
        ballot.add_tree(nodes, votes);
        nodes += sizes_[done].nodes;
        votes += sizes_[done].votes;
        ++done;
        if (done >= majority && (done - majority) % trees_between_counts == 0) {
          ballot.settle(sizes_.size() - done);
        }
      }
      for (std::size_t row = 0; row < block.size(); ++row) predicted.push_back(ballot.winner(row));
    }
    return predicted;
  }

 private:
  const Table& test_;
  std::vector<Axis> axes_;
  Array<Trees::Size> sizes_;
  Array<Node> nodes_;
  Array<Vote> votes_;
};

class Forest : public Classifier {
 public:
  Forest(Table training, Table test, const ClassifierOptions& options)
      : training_(std::move(training)),
        test_(std::move(test)),
        trees_(options.trees),
        max_depth_(options.max_depth.value_or(std::numeric_limits<int>::max())) {}

  std::unique_ptr<TestedModel> train(const Communicator& comm, const Sample& sample,
                                     std::uint64_t seed) const override {
    const RowsByClass rows = group_by_class(training_, sample);
    Levels levels = make_levels(comm, training_, rows);
    std::vector<Random> streams;
    const Run part = comm.part_of(trees_);
    for (std::uint64_t tree = part.first; tree < part.end(); ++tree) {
      streams.emplace_back(seed, tree);
    }
    const Trees trees = grow_trees(levels, rows, streams, max_depth_);
    return std::make_unique<ForestModel>(comm, test_, std::move(levels.axes), trees);
  }

 private:
  Table training_;
  Table test_;
  int trees_;
  int max_depth_;
};

}  // namespace
}  // namespace leanset::forest

namespace leanset {

std::unique_ptr<Classifier> make_forest(const Communicator&, const Table& training,
                                        const Table& test, const ClassifierOptions& options) {
  return std::make_unique<forest::Forest>(training, test, options);
}

}  // namespace leanset
