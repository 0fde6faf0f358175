#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace leanset {

/// The partition of finite, rising values into `clusters` runs with the least sum of squared
/// distances to the runs' means. Returns the end of each run; with too few values, each is a run.
/// Memory is linear in the values, whatever the number of clusters.
std::vector<std::size_t> k_means(std::span<const double> values, std::size_t clusters);

}  // namespace leanset
