#pragma once

#include <string>
#include <vector>

#include "roles/heading.hpp"
#include "roles/renaming.hpp"

namespace leanset::roles {

/// The classes that a table of labels and classes gives. It must list every label that was `seen`.
/// A header counts as a row, and does no harm, since no row of the data has that label.
Renaming parse_class_map(const std::string& path, std::vector<Names> columns, const Renaming& seen);

}  // namespace leanset::roles
