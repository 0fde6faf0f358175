#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "archive/group.hpp"

namespace leanset {

/// The arrays of one group that share their axes. A row has its labels along the axes, and then its
/// value in each array. It points into the tree.
struct TidyTable {
  /// Such as "curve-by-sizes-repeat-series".
  std::string name;
  const Group* group = nullptr;
  std::vector<const Dataset*> arrays;

  const std::vector<std::string>& axes() const { return arrays.front()->axes; }
  const std::vector<std::size_t>& shape() const { return arrays.front()->shape(); }
  /// Null if the axis is simply numbered.
  const Dataset* labels(std::size_t axis) const;
  /// Calls `use(place)` for each place in the arrays that gets a row.
  void for_each_row(const std::function<void(std::size_t place)>& use) const;
};

/// Calls `use(path, group)` for the root, whose path is "/", and for each group under it.
void for_each_group(const Group& root,
                    const std::function<void(const std::string& path, const Group& group)>& use);

/// Those that have no rows are among them. A Bulk is in none.
std::vector<TidyTable> tidy_tables_in(const Group& root);

}  // namespace leanset
