#pragma once

#include "leanset/archive/layout.hpp"
#include "leanset/curve/overlap.hpp"

namespace leanset {

/// An empty sample has no group.
void lay_out(const ArchiveLayout& root, Overlap& overlap);

}  // namespace leanset
