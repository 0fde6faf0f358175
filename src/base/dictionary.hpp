#pragma once

#include <cstdint>
#include <span>
#include <vector>

// A dictionary of numbers is NaN, then finite values in rising order, with no negative zero.

namespace leanset {

/// Returns the dictionary of the cells, and writes each finite cell's place in it.
std::vector<double> make_dictionary(std::span<const double> cells, std::span<std::uint32_t> places);

/// Returns the union of two dictionaries, and writes the place in it of each one's finite values.
std::vector<double> merge_dictionaries(std::span<const double> left, std::span<const double> right,
                                       std::span<std::uint32_t> left_places,
                                       std::span<std::uint32_t> right_places);

}  // namespace leanset
