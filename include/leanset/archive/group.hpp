#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "leanset/base/grid.hpp"

namespace leanset {

// An archive in memory. HDF5, JSON and tidy CSV are all written from this one tree.

struct Attribute {
  using Value = std::variant<std::int64_t, double, std::string>;
  std::string name;
  Value value;
};

/// Integers too many to hold in one place. They are fetched only when an archive is saved or a
/// caller asks, and JSON leaves them out. See bulk.hpp.
struct Bulk {
  /// About how many values `pour` hands over at a time.
  static constexpr std::size_t values_in_piece = 1 << 19;
  using Sink = std::function<void(std::span<const std::int64_t> whole_rows)>;
  std::vector<std::size_t> shape;
  /// Bounds of the values, which decide their width on disk.
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  /// Hands over all the rows, in order and in bounded pieces.
  std::function<void(const Sink&)> pour;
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
