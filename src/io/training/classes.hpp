#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/planning/plan.hpp"
#include "io/read.hpp"
#include "leanset/table.hpp"
#include "parallel/monitor.hpp"

namespace leanset::io {

/// A spelling in the label column, and how many rows have it.
struct Label {
  std::string text;
  std::int64_t rows = 0;
};

struct Classes {
  ClassMapping mapping;
  /// In the order of Table::classes.
  std::vector<std::string> names;
  bool has_normal = false;
};

/// Refuses a --classes that is neither a scheme nor a file.
void check_class_scheme(const std::string& scheme);

/// The classes of training data, as the options and the layout ask.
Classes make_classes(const std::vector<Label>& labels, const Plan& plan, const ReadOptions& options,
                     Monitor& monitor);

/// Gives the table its labels, from a nominal column of them. Classes that the table does not have
/// yet are added at the end.
void assign_classes(const Column& labels, const ClassMapping& mapping, Table& table);

}  // namespace leanset::io
