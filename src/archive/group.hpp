#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/curve.hpp"

namespace leanset {

// An archive in memory. HDF5, JSON and tidy CSV are all written from this one tree.

struct Attribute {
  using Value = std::variant<std::int64_t, double, std::string>;
  std::string name;
  Value value;
};

/// An array of integers whose last two axes are classes. Files hold its zeros, and memory does not.
struct ConfusionArray {
  std::vector<std::size_t> shape;
  /// One for each place along the other axes, last index fastest.
  std::vector<SparseConfusion> matrices;

  std::size_t classes() const { return shape.back(); }
  /// Calls `use(place, rows)` for the cells that are not 0, by rising place in the whole array.
  void for_each_cell(auto use) const {
    for (std::size_t matrix = 0; matrix < matrices.size(); ++matrix) {
      for (const auto& [actual, predicted, rows] : matrices[matrix]) {
        use((matrix * classes() + actual) * classes() + predicted, rows);
      }
    }
  }
  Weight at(std::size_t place) const;
  Grid<Weight> dense() const;
};

/// The number of values in an array of this shape.
std::size_t values_in(std::span<const std::size_t> shape);

struct Dataset {
  using Values =
      std::variant<Grid<std::int64_t>, Grid<double>, Grid<std::string>, ConfusionArray, Bulk>;
  std::string name;
  /// For each dimension, the dataset of this group that labels it. One that labels itself is a
  /// dimension scale. An axis that names no dataset is simply numbered.
  std::vector<std::string> axes;
  Values values;

  const std::vector<std::size_t>& shape() const;
  bool is_axis() const { return axes.size() == 1 && axes.front() == name; }
};

struct Group {
  /// The root of a loaded archive is named by its file.
  std::string name;
  std::vector<Attribute> attributes;
  std::vector<Dataset> datasets;
  std::vector<Group> groups;

  const Attribute* find_attribute(std::string_view wanted) const;
  const Dataset* find_dataset(std::string_view wanted) const;
  const Group* find_group(std::string_view wanted) const;
};

}  // namespace leanset
