#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/header.hpp"
#include "roles/plan.hpp"

// Fits each file's header to the plan.

namespace leanset::io {

using roles::Plan;

/// What is asked of a file, beside the plan's features.
struct BindingRules {
  bool needs_label = true;
  /// If not, a column that is not in the plan must be one that its name would leave out.
  bool admits_other_columns = false;
  /// Whether the values have yet to show which of the plan's features stay. A batch may then lack
  /// some, as its pool needed only those that stayed.
  bool is_provisional = false;
};

/// Where the plan's columns are in one file.
struct Binding {
  std::vector<std::optional<std::size_t>> features;
  std::optional<std::size_t> label;
  std::optional<std::size_t> coarse_label;
  std::optional<std::size_t> hosts;
  std::vector<std::optional<std::size_t>> second_labels;
  /// The file's path gives the label of its rows.
  bool labels_by_file = false;
  std::optional<std::size_t> metadata;
  std::optional<std::size_t> time_of_day;
  std::optional<std::size_t> weight;
  /// For each of the plan's times, its columns, or none if the file lacks one of them.
  std::vector<std::vector<std::size_t>> times;

  bool has_labels() const { return label || labels_by_file; }
};

/// Adds what the layout and the options know. Another spelling of one of the earlier `columns`
/// takes its name. A file with no header and no layout takes all their names, if it has as many, or
/// all but the `label`.
void complete_header(Header& header, const ReadOptions& options,
                     const std::vector<std::string>& columns, const std::string& label);

/// Throws the Error for a file that has labels, after a first file that has none.
[[noreturn]] void refuse_late_labels(const Header& header);

[[noreturn]] void refuse_lacking(const Plan& plan, const std::string& input, const Names& columns);

Names absent_features(const Plan& plan, const Binding& binding);

/// Throws if the file lacks a column of the plan.
Binding bind(const Plan& plan, const Header& header, const BindingRules& rules);

}  // namespace leanset::io
