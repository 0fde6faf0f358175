#pragma once

#include "leanset/archive/layout.hpp"
#include "leanset/io/inspect.hpp"

namespace leanset {

/// /inspection
void lay_out(const ArchiveLayout& root, Inspection& inspection);

}  // namespace leanset
