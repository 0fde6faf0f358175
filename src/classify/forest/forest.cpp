// A random forest (Breiman, "Random forests", 2001), with scikit-learn's defaults. The sample's
// values are replaced by their ranks once (levels.hpp), and each tree is grown on those (tree.hpp).
// A tree has its own random stream, so the forest is the same however the ranks share the trees.

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "base/assert.hpp"
#include "base/option_name.hpp"
#include "classify/forest/model.hpp"
#include "parallel/host_memory.hpp"

namespace leanset::forest {
namespace {

/// All ranks' values, end to end. A curve's trial has one rank, and its trees are not copied.
template <class T>
Array<T> join(const Communicator& comm, std::vector<T> own) {
  if (comm.size() == 1) return own;
  return concatenate<T>(comm, own);
}

class Forest : public Learner {
 public:
  explicit Forest(const ForestOptions& options) : options_(options) {}

  Abilities abilities() const override { return {.shares_work = true}; }
  LearnerIdentity identity() const override {
    LearnerIdentity own{
        .name = "forest", .version = 2, .options = {{"trees", fmt::to_string(options_.trees)}}};
    if (options_.max_depth) own.options["max-depth"] = fmt::to_string(*options_.max_depth);
    if (options_.smooth_leaves) own.options["smooth-leaves"] = "true";
    return own;
  }

  std::unique_ptr<Model> train(const Communicator& comm,
                               const std::shared_ptr<const PreparedTable>& training,
                               const Sample& sample, std::uint64_t seed) const override {
    LEANSET_ASSERT(!sample.rows.empty());
    const Table& table = training->table();
    const RowsByClass rows = group_by_class(table, sample);
    Levels levels = make_levels(comm, table, rows);
    std::vector<Random> streams;
    const Run part = comm.part_of(options_.trees);
    for (std::uint64_t tree = part.first; tree < part.end(); ++tree) {
      streams.emplace_back(seed, tree);
    }
    const int max_depth = options_.max_depth.value_or(std::numeric_limits<int>::max());
    Trees own = grow_trees(levels, rows, streams, {max_depth, options_.smooth_leaves});
    return make_model(table, {.classes = table.classes.size(),
                              .axes = std::move(levels.axes),
                              .outlines = join(comm, std::move(own.outlines)),
                              .splits = join(comm, std::move(own.splits)),
                              .votes = join(comm, std::move(own.votes))});
  }

 private:
  ForestOptions options_;
};

}  // namespace
}  // namespace leanset::forest

namespace leanset {

LearnerPtr make_forest(const ForestOptions& options) {
  require_at_least(option_name("trees"), options.trees, 1);
  if (options.max_depth) require_at_least(option_name("max-depth"), *options.max_depth, 1);
  return std::make_shared<forest::Forest>(options);
}

}  // namespace leanset
