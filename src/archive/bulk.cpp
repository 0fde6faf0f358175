#include "archive/bulk.hpp"

#include <algorithm>
#include <utility>

#include "parallel/threads.hpp"

namespace leanset {
namespace {

struct Part {
  std::size_t rows = 0;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
};

/// Calls `use(rank, rows)` for bounded stretches of each rank's rows, in order.
void for_each_piece(const std::vector<Part>& parts, std::size_t columns, auto use) {
  if (columns == 0) return;
  const std::size_t step = std::max<std::size_t>(1, Bulk::values_in_piece / columns);
  for (int from = 0; from < std::ssize(parts); ++from) {
    for (std::size_t first = 0; first < parts[from].rows; first += step) {
      use(from, Run{first, std::min(step, parts[from].rows - first)});
    }
  }
}

std::vector<std::int64_t> values_of(const auto& cell, Run rows, std::size_t columns) {
  std::vector<std::int64_t> values(rows.count * columns);
  for (std::size_t row = 0; row < rows.count; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      values[row * columns + column] = cell(rows.first + row, column);
    }
  }
  return values;
}

}  // namespace

Bulk bulk_of_ranks(const Communicator& comm, const std::vector<std::size_t>& local_shape,
                   std::function<std::int64_t(std::size_t row, std::size_t column)> cell) {
  const std::size_t columns = local_shape.size() > 1 ? local_shape[1] : 1;
  Part own{.rows = local_shape.front()};
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t row = 0; row < own.rows; ++row) {
      const std::int64_t value = cell(row, column);
      own.lowest = std::min(own.lowest, value);
      own.highest = std::max(own.highest, value);
    }
  }
  const std::vector<Part> parts = comm.all_gather_one(own);

  Bulk bulk{.shape = local_shape};
  bulk.shape.front() = 0;
  for (const Part& part : parts) {
    bulk.shape.front() += part.rows;
    bulk.lowest = std::min(bulk.lowest, part.lowest);
    bulk.highest = std::max(bulk.highest, part.highest);
  }
  if (!comm.is_one_process()) {
    bulk.read = [comm, parts, columns, cell = std::move(cell)](const Bulk::Sink& sink) {
      for_each_piece(parts, columns, [&](int from, Run rows) {
        const auto gathered =
            comm.gather(values_of(cell, from == comm.rank() ? rows : Run(), columns));
        if (comm.is_root()) sink(gathered[from]);
      });
    };
    return bulk;
  }
  bulk.read = [is_root = comm.is_root(), parts, columns,
               cells = share_among_threads(comm, std::move(cell))](const Bulk::Sink& sink) {
    if (!is_root) return;
    for_each_piece(parts, columns,
                   [&](int from, Run rows) { sink(values_of(*cells[from], rows, columns)); });
  };
  return bulk;
}

}  // namespace leanset
