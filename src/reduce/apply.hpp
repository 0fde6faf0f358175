#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/read.hpp"
#include "leanset/reduce.hpp"
#include "reduce/relabel.hpp"

namespace leanset {

/// Writes one row in the reduced form for each row read, in order and a piece at a time.
Applied apply_reduction(const ReductionRecord& reduction, const DataSummary& training,
                        const Input& input, const ApplyOptions& options, bool overwrite);

}  // namespace leanset
