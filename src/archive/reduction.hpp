#pragma once

#include "leanset/reduce.hpp"
#include "reduce/hdr.hpp"

namespace leanset {

/// All ranks call it together, and later save their archives together.
ReducedRows reduced_rows(const Communicator& comm, const Reduction& reduction);

}  // namespace leanset
