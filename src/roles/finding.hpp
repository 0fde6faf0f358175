#pragma once

#include <string>
#include <vector>

// This module is the policy on labels and leaks: which column is the label, what the classes are,
// and which columns would let a classifier memorise the capture or read off the answer. It looks
// at names and coded values, so it serves every format. It changes no table, but returns findings.

namespace leanset::roles {

enum class FindingKind {
  row_number,
  id,
  address,
  source_port,
  timestamp,
  free_text,
  second_label,
  /// It names the file, the day or the run that the row is from.
  capture,
  /// It only rises down the rows, and their order tells their classes.
  counter,
  /// It is equal in every row to an earlier column or to the label.
  copy,
  /// Its data set's layout has a reason of its own.
  layout,
  /// `pick`, `predict` or an analyst added it to the rows.
  added,
  /// An option drops it, or it holds the weights or the metadata.
  other_use,
};

/// Why a column is no feature.
struct Finding {
  std::string column;
  FindingKind kind = FindingKind::other_use;
  /// For users, such as "a timestamp".
  std::string reason;
};

using Findings = std::vector<Finding>;

/// With the usual reason for its kind, which is `counter` or an earlier one.
Finding usual_finding(const std::string& column, FindingKind kind);
/// Of the kind whose usual reason this is, or else of the kind `layout`.
Finding layout_finding(const std::string& column, const std::string& reason);

}  // namespace leanset::roles
