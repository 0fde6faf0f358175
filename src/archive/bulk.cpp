#include "archive/bulk.hpp"

#include <algorithm>
#include <utility>

namespace leanset {
namespace {

struct Part {
  std::size_t rows = 0;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
};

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
  bulk.read = [comm, parts, columns, cell = std::move(cell)](const Bulk::Sink& sink) {
    if (columns == 0) return;
    const std::size_t step = std::max<std::size_t>(1, Bulk::values_in_piece / columns);
    for (int from = 0; from < comm.size(); ++from) {
      for (std::size_t first = 0; first < parts[from].rows; first += step) {
        const std::size_t rows = from == comm.rank() ? std::min(step, parts[from].rows - first) : 0;
        std::vector<std::int64_t> piece(rows * columns);
        for (std::size_t row = 0; row < rows; ++row) {
          for (std::size_t column = 0; column < columns; ++column) {
            piece[row * columns + column] = cell(first + row, column);
          }
        }
        const auto gathered = comm.gather(piece);
        if (comm.is_root()) sink(gathered[from]);
      }
    }
  };
  return bulk;
}

}  // namespace leanset
