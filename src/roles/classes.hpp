#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/data.hpp"
#include "leanset/table.hpp"
#include "parallel/monitor.hpp"
#include "roles/normal_labels.hpp"
#include "roles/plan.hpp"

namespace leanset::roles {

inline constexpr std::size_t most_classes = 1'000;

struct Classes {
  ClassMapping mapping;
  /// In the order of Table::classes.
  std::vector<std::string> names;
  /// So many of the first are normal.
  std::size_t normal = 0;
};

/// Whether the value of ReadOptions::classes is the path of a class map.
bool is_class_map(std::string_view scheme);

/// The classes of training data, as the options and the layout ask. `class_map` has the columns of
/// the map, if the options name one.
Classes make_classes(const std::vector<Label>& labels, const Plan& plan, const ReadOptions& options,
                     const std::vector<Names>& class_map, Monitor& monitor);

/// Adds the labels that only new rows have, if they are normal. They join the first normal class of
/// `table`, or they would count as attacks.
void map_new_normal_labels(const std::vector<Label>& labels, std::string_view coarse_column,
                           const Table& table, ClassMapping& mapping);

/// Whether the first of a table's classes is the normal one, as far as its name or their order
/// tell.
bool starts_with_normal_class(const Names& classes);

/// The message for a false positive rate that is asked of classes of which none is normal.
std::string ask_for_normal_class(const Names& classes);

/// Gives the table its labels, from a categorical column of them. Classes that the table does not
/// have yet are added at the end.
void assign_classes(const Column& labels, const ClassMapping& mapping, Table& table);

}  // namespace leanset::roles
