#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "io/batch.hpp"

namespace leanset::io {

/// Writes a number for each of these rows: the token cells[indices[row]] if that is a plain decimal
/// such as -12.5, with at most 15 digits and at least `shortest` bytes (3 or more), and else NaN.
/// Returns whether there was no NaN.
bool parse_decimals(const TextCells& cells, const std::uint32_t* indices,
                    std::span<const std::uint32_t> rows, std::size_t shortest, double* numbers);

}  // namespace leanset::io
