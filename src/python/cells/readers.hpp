#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "leanset/data.hpp"

// NumPy's arrays as the cells of an InputColumn. None is copied, whatever its type or its stride.

namespace leanset::python {

/// One axis of a NumPy array, in the machine's byte order.
struct ArrayView {
  std::shared_ptr<const void> owner;
  const std::byte* data = nullptr;
  std::size_t size = 0;
  std::ptrdiff_t stride = 0;
  /// As NumPy's: 'b', 'i', 'u', 'f' or 'O'.
  char kind = 'b';
  std::size_t item_bytes = 1;
};

template <class T>
T cell_at(const ArrayView& array, std::size_t row) {
  T cell;
  std::memcpy(static_cast<void*>(&cell),
              array.data + static_cast<std::ptrdiff_t>(row) * array.stride, sizeof cell);
  return cell;
}

using InputCells = decltype(InputColumn::cells);

/// `is_missing` has a bool for each cell, or is empty.
InputCells number_cells(const ArrayView& numbers, const ArrayView& is_missing);

InputCells category_cells(const ArrayView& codes, Array<std::string> values);

/// Dates and times, as pandas writes them. `ticks` count from 1970 in NumPy's unit "D", "s", "ms",
/// "us" or "ns", and the lowest 64-bit number is a missing cell.
InputCells time_cells(const ArrayView& ticks, std::string_view unit, bool is_utc);

}  // namespace leanset::python
