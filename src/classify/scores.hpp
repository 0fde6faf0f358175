#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "leanset/table.hpp"

// The steps from a model's own values to classes and scores.

namespace leanset {

/// Calls `use(first, block)` for each `block_rows` of the rows. `first` is the block's position.
void for_each_block(std::span<const Row> rows, std::size_t block_rows, auto use) {
  for (std::size_t first = 0; first < rows.size(); first += block_rows) {
    use(first, rows.subspan(first, std::min(block_rows, rows.size() - first)));
  }
}

/// The position of the highest value, the earliest on a tie.
inline ClassId first_highest(std::span<const double> values) {
  return static_cast<ClassId>(std::ranges::max_element(values) - values.begin());
}

/// Divides the values by their sum, which must be positive.
void normalise(std::span<double> values);

/// Replaces each x by exp(x), scaled so that all add up to 1. `winner` is the predicted class. It
/// gets the highest score even if rounding has left it just behind, or if every x has overflowed.
void softmax(std::span<double> values, ClassId winner);

}  // namespace leanset
