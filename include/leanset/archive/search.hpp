#pragma once

#include "leanset/archive/layout.hpp"
#include "leanset/reduce/search.hpp"

namespace leanset {

/// /search: every candidate of `reduce --auto`, with its size and its validation scores.
void lay_out(const ArchiveLayout& root, Search& search);

}  // namespace leanset
