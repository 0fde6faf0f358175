#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "roles/heading.hpp"

namespace leanset::roles {

/// Each title with the names under it.
using Lists = std::vector<std::pair<std::string, Names>>;

/// What is known of a family of data sets. Each is a file in src/roles/layouts, with these keys.
/// Column names match loosely, and a file need not have those that are not under `needs`.
struct Layout {
  std::string name;
  Names needs;
  /// A file must also have one of these, if there are any.
  Names needs_any;
  /// Other names of a column, by which the files of different releases are matched.
  Lists spellings;

  /// For files with no header: all the columns, how few of them a file may have, and some
  /// columns' telling values, one of which the first row must have.
  Names columns;
  std::size_t fewest_columns = 0;
  Lists first_row;

  /// The first of these that a file has.
  Names label;
  Names coarse_label;
  /// Labels of normal rows, beside the usual names.
  Names normal;
  /// Other spellings of a class in `label` and `coarse_label`.
  Lists synonyms;
  Lists families;

  Names nominal;
  /// Further categorical columns, of 0 and 1. They mean the same as numbers, and are exported so.
  Names flags;
  /// Columns in which "-" is a missing cell.
  Names dash_is_missing;
  /// Further words for a missing cell, in any column.
  Names missing;
  /// Columns that are not features, by reason.
  Lists left_out;
  bool day_first = false;
};

/// Refuses a key that is unknown or of the wrong type, and a layout that could fit no file.
Layout parse_layout(std::string_view toml);

const std::vector<Layout>& known_layouts();

/// Adds to the heading what a layout knows, if one fits. The first that does is taken.
void recognise_layout(Heading& heading, std::span<const Layout> layouts = known_layouts());

/// The loose name that all of a column's spellings share, in whatever layout.
std::string usual_spelling(std::string_view column);

bool is_known_flag(std::string_view column);

/// Whether one of `names` is loosely `name`.
bool lists(const Names& names, std::string_view name);

}  // namespace leanset::roles
