#pragma once

#include "roles/heading.hpp"

// Files that hold the same column may call it otherwise.

namespace leanset::roles {

/// Each renaming is "OLD=NEW", and does nothing if there is no such column. A later one wins.
void rename_columns(Heading& heading, const Names& renamings);

/// If the heading lacks one of the `columns`, but has another of its spellings, that takes its
/// name.
void match_spellings(Heading& heading, const Names& columns);

}  // namespace leanset::roles
