#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "leanset/reduce.hpp"
#include "leanset/rows.hpp"
#include "parallel/monitor.hpp"
#include "reduce/relabel.hpp"

namespace leanset {

/// The kept features, as they are read before binning.
Schema reduction_schema(const ReductionRecord& reduction, const DataSummary& training);

/// Writes one row in the reduced form for each row read, in order and a piece at a time.
Applied apply_reduction(const ReductionRecord& reduction, const DataSummary& training,
                        const Input& input, const ApplyOptions& options, bool overwrite,
                        Monitor& monitor);

}  // namespace leanset
