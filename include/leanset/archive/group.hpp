#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "leanset/base/grid.hpp"

namespace leanset {

// An archive in memory. HDF5, JSON and tidy CSV are all written from this one tree.

struct Attribute {
  std::string name;
  std::variant<std::int64_t, double, std::string> value;
};

struct Dataset {
  std::string name;
  /// For each dimension, the dataset of this group that labels it. One that labels itself is a
  /// dimension scale. An axis that names no dataset is simply numbered.
  std::vector<std::string> axes;
  std::variant<Grid<std::int64_t>, Grid<double>, Grid<std::string>> values;
};

struct Group {
  std::string name;
  std::vector<Attribute> attributes;
  std::vector<Dataset> datasets;
  std::vector<Group> groups;

  const Attribute* find_attribute(std::string_view wanted) const;
  const Dataset* find_dataset(std::string_view wanted) const;
  const Group* find_group(std::string_view wanted) const;
};

}  // namespace leanset
