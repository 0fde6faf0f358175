#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "leanset/reduce.hpp"
#include "leanset/table.hpp"
#include "table/counts.hpp"

namespace leanset {

/// Optimal k-means over the distinct values that occur in the counts, each counted once.
Bins fit_bins(const Column& column, const Counts& counts, std::size_t count, Scale scale);

/// Each cell's bin number, from 0, under the name NAME_bin. Missing cells stay missing.
Column bin_column(const Column& column, const Bins& bins);

}  // namespace leanset
