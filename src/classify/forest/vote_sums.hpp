#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "classify/forest/groups.hpp"
#include "classify/forest/level_finder.hpp"

namespace leanset::forest {

/// A block of rows in groups, with their levels and the votes that they have had so far.
class VoteSums {
 public:
  /// `order` has each position in `rows` once. Copies of a row fill up the last groups, so that
  /// an IndexedDescent always finds as many as it takes.
  VoteSums(std::span<const LevelFinder> finders, std::size_t classes, std::span<const Row> rows,
           std::vector<std::uint32_t> order);

  std::size_t groups() const { return (positions_.size() + group_rows - 1) / group_rows; }
  std::size_t rows_of(std::size_t group) const {
    return std::min(group_rows, positions_.size() - group * group_rows);
  }
  /// By feature, and in the order of `cell_of`.
  const PerRow<Level>* levels_of(std::size_t group) const {
    return levels_.get() + group * features_;
  }
  /// By class.
  PerRow<float>* sums_of(std::size_t group) { return &sums_[group * classes_]; }

  /// Drops the rows whose highest sum is ahead of all others by at least `lead`, and calls
  /// `use(position, sums)` for each.
  void settle(float lead, auto use) {
    std::vector<std::uint32_t> kept;
    std::vector<double> own(classes_);
    for (std::size_t group = 0; group < groups(); ++group) {
      const PerRow<float>* const sums = sums_of(group);
      const PerRow<float> leads = lead > 0 ? leads_of(group) : PerRow<float>();
      for (std::size_t row = 0, rows = rows_of(group); row < rows; ++row) {
        const std::size_t at = group * group_rows + row;
        if (leads.values[row] < lead) {
          kept.push_back(at);
          continue;
        }
        for (std::size_t label = 0; label < own.size(); ++label)
          own[label] = sums[label].values[row];
        use(positions_[at], own);
      }
    }
    if (kept.size() < positions_.size()) keep(kept);
  }

 private:
  PerRow<float> leads_of(std::size_t group);
  void keep(std::span<const std::uint32_t> kept);

  std::size_t features_;
  std::size_t classes_;
  /// Of the rows that are not yet settled, group after group.
  std::vector<std::uint32_t> positions_;
  std::unique_ptr<PerRow<Level>[]> levels_;  ///< [group, feature]
  std::vector<PerRow<float>> sums_;          ///< [group, class]
};

}  // namespace leanset::forest
