#pragma once

#include <span>
#include <string>

#include "roles/heading.hpp"

// The labels of data sets that have a file or a folder for each class.

namespace leanset::roles {

struct FileLabels {
  /// One for each file.
  Names labels;
  /// The labels that files with different numbers in their names share.
  Names numbered;
};

/// Each file is given by its Heading::path. If one of its names is among the `known` labels, that
/// is its label.
FileLabels label_files(std::span<const Names> paths, const Names& known);

/// The known label that one of the path's names is, or else "".
std::string known_file_label(const Names& path, const Names& known);

/// What the label is called beside these columns, which do not have it.
std::string file_label_column(const Names& columns);

}  // namespace leanset::roles
