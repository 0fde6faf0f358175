#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "leanset/array.hpp"

namespace leanset {

/// Affinity propagation (Frey and Dueck, 2007). `costs[i, k]` is what it costs row i to have k as
/// its exemplar (minus their similarity), and `price` what an exemplar costs (minus the
/// preference). Returns each row's exemplar. There is at least one, even if the messages do not
/// settle.
std::vector<std::uint32_t> propagate_affinity(const Grid<double>& costs, double price);

/// Searches for the price that gives about `wanted` exemplars.
std::vector<std::uint32_t> choose_exemplars(const Grid<double>& costs, std::size_t wanted);

}  // namespace leanset
