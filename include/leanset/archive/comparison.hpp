#pragma once

#include "leanset/archive/layout.hpp"
#include "leanset/reduce/comparison.hpp"

namespace leanset {

/// /comparison
void lay_out(const ArchiveLayout& root, Comparison& comparison);

}  // namespace leanset
