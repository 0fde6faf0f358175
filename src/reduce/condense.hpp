#pragma once

#include "leanset/reduce/thin.hpp"

// The two halves of condensing. All ranks hold the table of distinct rows whole, and get the same
// result.

namespace leanset {

Grown grow_kept_rows(const Communicator& comm, const Table& distinct, const Thinning& options);
Sample prune_kept_rows(const Communicator& comm, const Table& distinct, Grown grown,
                       const Thinning& options);

}  // namespace leanset
