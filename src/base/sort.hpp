#pragma once

#include <cstdint>
#include <span>

namespace leanset {

/// Highway's vectorised quicksort, in rising order. Doubles must not be NaN.
void sort_keys(std::span<std::uint32_t> keys);
void sort_keys(std::span<std::uint64_t> keys);
void sort_keys(std::span<double> keys);

}  // namespace leanset
