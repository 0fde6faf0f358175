#pragma once

#include <cstdint>
#include <span>

namespace leanset {

/// Highway's vectorised quicksort, in rising order.
void sort_keys(std::span<std::uint32_t> keys);
void sort_keys(std::span<std::uint64_t> keys);

}  // namespace leanset
