#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/data.hpp"
#include "roles/finding.hpp"
#include "roles/heading.hpp"

namespace leanset::roles {

struct PlannedColumn {
  std::string name;
  /// Numeric, categorical or unknown.
  Kind kind = Kind::unknown;
  /// Its values may show it to be an address, a time or free text.
  bool may_be_text = false;
};

/// Why a column is the label. From `arff` on, the only reason is that it is the last column.
enum class LabelBasis { option, file, name, values, unusual_name, batch, arff, no_header, last };

/// Which columns are read, by name, and as what.
struct Plan {
  /// The first file, its layout and its columns. For new rows, the training data's columns.
  std::string input;
  const Layout* layout = nullptr;
  std::vector<std::string> columns;

  /// Empty if there is none.
  std::string label;
  std::string coarse_label;
  /// The column that tells which classes are normal: the coarse label, or another that is 0 or 1.
  std::string deciding_label;
  Kind label_kind = Kind::unknown;
  /// With `file`, the files' names are the labels, and `label` is the column that exports add.
  LabelBasis label_basis = LabelBasis::option;
  /// For new rows that are labelled by their files: the labels of the training data.
  Names known_labels;
  /// The coarse label, and other columns that are left out but may prove to be a finer or a coarser
  /// label. Their cells are read.
  Names second_labels;
  std::vector<PlannedColumn> features;
  std::optional<PlannedColumn> metadata;
  /// If the rows are ordered by two columns, the one that is joined to `metadata`.
  std::string time_of_day;
  /// Where the rows' times may be found, the likeliest first: in one column, or in a date and a
  /// time of day. They are among those left out.
  std::vector<Names> times;
  /// The first address among those left out, which is taken for the source's. It may be empty.
  std::string hosts;
  /// The other columns, as their names and the options decide.
  Findings left_out;
  /// The columns that the options ask to keep.
  std::set<std::string> kept;
  bool ignores_weights = false;
  /// `reduce` wrote the file, so its columns are features even where binning made them equal.
  bool is_reduced = false;

  bool labels_by_file() const { return label_basis == LabelBasis::file; }
  /// Whether the column stays a feature, whatever it holds.
  bool keeps(const std::string& column) const { return is_reduced || kept.contains(column); }
};

/// The column that an option names, loosely or by its number from 1.
std::size_t require_column(const std::vector<std::string>& columns, const std::string& given,
                           std::string_view option);

Plan plan_training(const Heading& heading, const ReadOptions& options, bool needs_label = true);

}  // namespace leanset::roles
