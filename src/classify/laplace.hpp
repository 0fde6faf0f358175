#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "table/counts.hpp"

namespace leanset {

/// Laplace's estimate, log((n_vc + 1) / (n_c + V)), from counts. Both are [value, class].
std::vector<double> smoothed_logs(std::span<const Weight> counts, std::size_t classes);

/// The same for each value of a categorical column, from code 1 on. Missing cells are left out.
std::vector<double> nominal_logs(const Column& column, const Counts& counts, std::size_t classes);

}  // namespace leanset
