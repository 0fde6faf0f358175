#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "leanset/parallel/communicator.hpp"
#include "leanset/table/table.hpp"

// Where values never repeat, a dictionary is as long as its column, and each cell is a look-up at a
// random place in it. So cells are read a column at a time, in a loop that does nothing else.

namespace leanset {

/// out[i] is the number in rows[i], or NaN if it is missing.
inline void read_numbers(const Column& column, std::span<const Row> rows, double* out) {
  column.codes.visit([&, numbers = column.numbers.data()](auto codes) {
    for (std::size_t i = 0; i < rows.size(); ++i) out[i] = numbers[codes[rows[i]]];
  });
}

/// Fills some columns of a matrix that lies row by row. `write(column, T* cells)` gives one.
template <class T>
void fill_by_columns(T* matrix, std::size_t rows, std::size_t width, Run columns, auto write) {
  constexpr std::size_t group = 16;
  // An odd multiple of 64, so that the columns do not compete for the same places in the cache.
  const std::size_t stride = ((rows / 64 + 1) | 1) * 64;
  const auto cells = std::make_unique_for_overwrite<T[]>(group * stride);
  for (std::size_t first = columns.first; first < columns.end(); first += group) {
    const std::size_t count = std::min<std::size_t>(group, columns.end() - first);
    for (std::size_t j = 0; j < count; ++j) write(first + j, &cells[j * stride]);
    for (std::size_t i = 0; i < rows; ++i) {
      T* const row = matrix + i * width + first;
      for (std::size_t j = 0; j < count; ++j) row[j] = cells[j * stride + i];
    }
  }
}

}  // namespace leanset
