#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

// Where values never repeat, a dictionary is as long as its column, and each cell is a look-up at a
// random place in it. So cells are read a column at a time, and fetched well before they are used.

namespace leanset {

/// Calls `use(i, number)` for each of the rows in turn. A missing number is NaN.
void for_each_number(const Column& column, std::span<const Row> rows, auto use) {
  constexpr std::size_t rows_ahead = 48;
  const double* const numbers = column.numbers.data();
  column.codes.visit([&](auto codes) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i + rows_ahead < rows.size()) __builtin_prefetch(numbers + codes[rows[i + rows_ahead]]);
      use(i, numbers[codes[rows[i]]]);
    }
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
