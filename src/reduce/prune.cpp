#include "reduce/prune.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/assert.hpp"

// The reduced nearest neighbour rule (Gates, 1972) removes each prototype whose loss misclassifies
// no target. Here a removal may also cost errors, within a tolerance for each class, and the
// cheapest removals go first.
//
// A removal changes only the targets in that prototype's Voronoi cell, each of which falls to its
// second nearest. Targets remember a few nearest prototypes, and the index is searched again only
// for those that run out.

namespace leanset {
namespace {

/// Counts the prototypes that hold each numeric feature's least and greatest value, and the gaps of
/// one that is otherwise constant. To remove the last of them would change knn's scaling.
class Extremes {
 public:
  Extremes(const Table& table, std::span<const Row> prototypes)
      : table_(table), extents_(extents_of(table, prototypes)), holders_(3 * extents_.size()) {
    for (const Row row : prototypes) for_each_held(row, [](std::size_t& holders) { ++holders; });
  }

  bool is_last_holder(Row row) {
    bool alone = false;
    for_each_held(row, [&](std::size_t holders) { alone = alone || holders == 1; });
    return alone;
  }
  void remove(Row row) {
    for_each_held(row, [](std::size_t& holders) { --holders; });
  }

 private:
  void for_each_held(Row row, auto use) {
    for (std::size_t feature = 0; feature < extents_.size(); ++feature) {
      const Column& column = table_.features[feature];
      // A categorical feature that becomes constant adds the same to every distance.
      if (!column.is_numeric()) continue;
      const Extent& extent = extents_[feature];
      const double value = column.numbers[column.codes[row]];
      if (value == extent.low) use(holders_[3 * feature]);
      if (value == extent.high) use(holders_[3 * feature + 1]);
      if (std::isnan(value) && extent.low == extent.high) use(holders_[3 * feature + 2]);
    }
  }

  const Table& table_;
  std::vector<Extent> extents_;
  std::vector<std::size_t> holders_;
};

class Pruner {
 public:
  Pruner(const Communicator& comm, const Table& table, std::span<const Extent> whole,
         const ConsistentSubset& subset, const Thinning& thinning)
      : comm_(comm),
        table_(table),
        targets_(subset.targets),
        thinning_(thinning),
        prototypes_(subset.prototypes),
        space_(space_of(table, prototypes_, whole)),
        extremes_(table, prototypes_),
        is_prototype_(table.rows()),
        nearest_(subset.nearest),
        first_in_cell_(table.rows(), no_row),
        next_in_cell_(targets_.size()),
        cell_weights_(table.rows()),
        class_weights_(table.classes.size()),
        class_rows_(table.classes.size()),
        errors_(table.classes.size()),
        changes_(table.classes.size()) {
    for (const Row row : prototypes_) {
      is_prototype_[row] = true;
      ++class_rows_[table.labels[row]];
    }
    for (Row target = 0; target < targets_.size(); ++target) {
      class_weights_[table.labels[targets_[target]]] += table.weight(targets_[target]);
      count_error(target, nth_nearest(target, 0), 1, errors_);
      enter_cell(target);
    }
  }

  const std::vector<Row>& prototypes() const { return prototypes_; }

  /// Removes the prototypes whose loss costs at most `most_cost`, as a share of the classes'
  /// weights.
  void remove_up_to(double most_cost) {
    for (bool again = true; again;) {
      std::vector<Row> order = prototypes_;
      std::stable_sort(order.begin(), order.end(),
                       [&](Row a, Row b) { return cell_weights_[a] < cell_weights_[b]; });
      again = false;
      for (const Row row : order) {
        if (class_rows_[table_.labels[row]] <= thinning_.minimum_of(table_.labels[row])) continue;
        if (!find_changes(row)) {
          again = true;
        } else if (is_acceptable(most_cost) && !extremes_.is_last_holder(row)) {
          remove(row);
        }
      }
      std::erase_if(prototypes_, [&](Row row) { return !is_prototype_[row]; });
      if (again) refresh();
    }
  }

 private:
  /// The target's n-th nearest prototype, from 0, or `no_row` if it remembers too few. A target is
  /// known by its place in `targets_`.
  Row nth_nearest(Row target, std::size_t n) const {
    for (const Row row : nearest_[target]) {
      if (row == no_row) break;
      if (!is_prototype_[row]) continue;
      if (n == 0) return row;
      --n;
    }
    return no_row;
  }

  /// Searches again for the targets that remember no second nearest prototype.
  void refresh() {
    std::vector<Row> stale;
    std::vector<Row> queries;
    for (Row target = 0; target < targets_.size(); ++target) {
      if (nth_nearest(target, 1) != no_row) continue;
      stale.push_back(target);
      queries.push_back(targets_[target]);
    }
    const auto found = nearest_few_prototypes(comm_, space_, table_, prototypes_, queries);
    for (std::size_t i = 0; i < stale.size(); ++i) nearest_[stale[i]] = found[i];
  }

  void enter_cell(Row target) {
    const Row nearest = nth_nearest(target, 0);
    next_in_cell_[target] = std::exchange(first_in_cell_[nearest], target);
    cell_weights_[nearest] += table_.weight(targets_[target]);
  }

  /// An error counts against both classes, as it does in their F1 scores.
  void count_error(Row target, Row nearest, Weight sign, std::vector<Weight>& errors) const {
    const Row row = targets_[target];
    if (table_.labels[row] == table_.labels[nearest]) return;
    errors[table_.labels[row]] += sign * table_.weight(row);
    errors[table_.labels[nearest]] += sign * table_.weight(row);
  }

  /// Sets `changes_` to what the removal would add to each class's errors. False if a target has to
  /// search again first.
  bool find_changes(Row row) {
    std::fill(changes_.begin(), changes_.end(), 0);
    for (Row target = first_in_cell_[row]; target != no_row; target = next_in_cell_[target]) {
      const Row second = nth_nearest(target, 1);
      if (second == no_row) return false;
      count_error(target, row, -1, changes_);
      count_error(target, second, 1, changes_);
    }
    return true;
  }

  bool is_acceptable(double most_cost) const {
    double cost = 0;
    for (std::size_t label = 0; label < changes_.size(); ++label) {
      if (changes_[label] == 0) continue;
      const auto weight = static_cast<double>(std::max<Weight>(class_weights_[label], 1));
      const auto errors = static_cast<double>(errors_[label] + changes_[label]);
      if (changes_[label] > 0 && errors > thinning_.tolerance * weight) return false;
      cost += static_cast<double>(changes_[label]) / weight;
    }
    return cost <= most_cost;
  }

  void remove(Row row) {
    is_prototype_[row] = false;
    --class_rows_[table_.labels[row]];
    extremes_.remove(row);
    for (std::size_t label = 0; label < errors_.size(); ++label) errors_[label] += changes_[label];
    for (Row target = first_in_cell_[row], next = 0; target != no_row; target = next) {
      next = next_in_cell_[target];
      enter_cell(target);
    }
  }

  const Communicator& comm_;
  const Table& table_;
  std::span<const Row> targets_;
  const Thinning& thinning_;
  std::vector<Row> prototypes_;
  Space space_;
  Extremes extremes_;
  std::vector<bool> is_prototype_;
  std::vector<NearestFew> nearest_;
  /// A prototype's Voronoi cell is a linked list of the targets that it is nearest to.
  std::vector<Row> first_in_cell_;
  std::vector<Row> next_in_cell_;
  std::vector<Weight> cell_weights_;
  std::vector<Weight> class_weights_;
  std::vector<std::int64_t> class_rows_;
  std::vector<Weight> errors_;
  std::vector<Weight> changes_;
};

}  // namespace

std::vector<Row> prune(const Communicator& comm, const Table& table, std::span<const Extent> whole,
                       const ConsistentSubset& subset, const Thinning& thinning) {
  LEANSET_ASSERT(thinning.min_per_class >= 1 && subset.nearest.size() == subset.targets.size());
  Pruner pruner(comm, table, whole, subset, thinning);
  pruner.remove_up_to(0);
  // An error counts against two classes, so the last bound is twice the tolerance.
  for (int halvings = 12; thinning.tolerance > 0 && halvings >= -1; --halvings) {
    pruner.remove_up_to(std::ldexp(thinning.tolerance, -halvings));
  }
  return pruner.prototypes();
}

}  // namespace leanset
