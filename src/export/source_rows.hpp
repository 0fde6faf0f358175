#pragma once

#include <cstdint>
#include <span>

#include "leanset/rows.hpp"

namespace leanset {

/// As `write_rows`. The root calls it alone, so the bytes cannot depend on the ranks.
void write_source_rows(const RowOrigin& origin, std::span<const std::int64_t> source_rows,
                       const WriteRowsOptions& options, bool overwrite);

}  // namespace leanset
