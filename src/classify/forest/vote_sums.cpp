#include "classify/forest/vote_sums.hpp"

#include <functional>
#include <utility>

#include "classify/forest/indexed_descent.hpp"

namespace leanset::forest {
namespace {

/// Moves the kept rows to the front. `values` is [group, column], and `place(row)` says where a
/// row stands within its group's values.
template <class T>
void compact(PerRow<T>* values, std::size_t columns, std::span<const std::uint32_t> kept,
             auto place) {
  for (std::size_t first = 0; first < kept.size(); first += group_rows) {
    PerRow<const T*> sources;
    for (std::size_t row = 0; row < group_rows; ++row) {
      const std::size_t source = kept[std::min(first + row, kept.size() - 1)];
      sources.values[place(row)] =
          &values[source / group_rows * columns].values[place(source % group_rows)];
    }
    for (std::size_t column = 0; column < columns; ++column) {
      PerRow<T> moved;
      for (std::size_t at = 0; at < group_rows; ++at) {
        moved.values[at] = sources.values[at][column * group_rows];
      }
      values[first / group_rows * columns + column] = moved;
    }
  }
}

}  // namespace

VoteSums::VoteSums(std::span<const LevelFinder> finders, std::size_t classes,
                   std::span<const Row> rows, std::vector<std::uint32_t> order)
    : features_(finders.size()), classes_(classes), positions_(std::move(order)) {
  const std::size_t filled = ((groups() - 1) / IndexedDescent::groups + 1) * IndexedDescent::groups;
  levels_ = std::make_unique_for_overwrite<PerRow<Level>[]>(filled * features_);
  sums_.resize(filled * classes_);
  std::vector<Row> by_cell(filled * group_rows, rows[0]);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    by_cell[at - at % group_rows + cell_of(at % group_rows)] = rows[positions_[at]];
  }
  std::vector<Level> found(by_cell.size());
  for (std::size_t feature = 0; feature < features_; ++feature) {
    finders[feature].find(by_cell, found.data());
    for (std::size_t group = 0; group < filled; ++group) {
      std::copy_n(&found[group * group_rows], group_rows,
                  levels_[group * features_ + feature].values);
    }
  }
}

/// How far each row's highest sum is ahead of its second.
PerRow<float> VoteSums::leads_of(std::size_t group) {
  PerRow<float> first{};
  PerRow<float> second{};
  for (const PerRow<float>& of_class : std::span(sums_of(group), classes_)) {
    for (std::size_t row = 0; row < group_rows; ++row) {
      const float sum = of_class.values[row];
      const float highest = first.values[row];
      second.values[row] = std::max(float{second.values[row]}, std::min(highest, sum));
      first.values[row] = std::max(highest, sum);
    }
  }
  for (std::size_t row = 0; row < group_rows; ++row) first.values[row] -= second.values[row];
  return first;
}

void VoteSums::keep(std::span<const std::uint32_t> kept) {
  compact(levels_.get(), features_, kept, [](std::size_t row) { return cell_of(row); });
  compact(sums_.data(), classes_, kept, std::identity());
  for (std::size_t at = 0; at < kept.size(); ++at) positions_[at] = positions_[kept[at]];
  positions_.resize(kept.size());
}

}  // namespace leanset::forest
