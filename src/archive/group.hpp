#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "leanset/array.hpp"

namespace leanset {

// An archive in memory. HDF5, JSON and tidy CSV are all written from this one tree.

struct Attribute {
  using Value = std::variant<std::int64_t, double, std::string>;
  std::string name;
  Value value;
};

struct Dataset {
  using Values = std::variant<Grid<std::int64_t>, Grid<double>, Grid<std::string>, Bulk>;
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
