#include "archive/group.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace leanset {
namespace {

template <class Item>
const Item* find_named(const std::vector<Item>& items, std::string_view wanted) {
  const auto found = std::ranges::find(items, wanted, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

Weight ConfusionArray::at(std::size_t place) const {
  const std::size_t side = classes();
  const SparseConfusion& matrix = matrices[place / (side * side)];
  const std::size_t wanted = place % (side * side);
  const auto place_of = [side](const ConfusionCell& cell) {
    return cell.actual * side + cell.predicted;
  };
  const ConfusionCell* found = std::ranges::lower_bound(matrix, wanted, {}, place_of);
  return found != matrix.end() && place_of(*found) == wanted ? found->rows : 0;
}

Grid<Weight> ConfusionArray::dense() const {
  Grid<Weight> grid(shape);
  for_each_cell([&](std::size_t place, Weight rows) { grid.values[place] = rows; });
  return grid;
}

std::size_t values_in(std::span<const std::size_t> shape) {
  return std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

const std::vector<std::size_t>& Dataset::shape() const {
  return std::visit([](const auto& held) -> const auto& { return held.shape; }, values);
}

const Attribute* Group::find_attribute(std::string_view wanted) const {
  return find_named(attributes, wanted);
}

const Dataset* Group::find_dataset(std::string_view wanted) const {
  return find_named(datasets, wanted);
}

const Group* Group::find_group(std::string_view wanted) const {
  return find_named(groups, wanted);
}

}  // namespace leanset
