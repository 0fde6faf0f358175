#include "archive/reduction.hpp"

#include <functional>
#include <numeric>

#include "archive/bulk.hpp"

namespace leanset {

Weight ReductionRecord::rows_before() const {
  return std::transform_reduce(classes.begin(), classes.end(), Weight{0}, std::plus(),
                               std::mem_fn(&ClassRows::before));
}

std::int64_t ReductionRecord::rows_after() const {
  return std::transform_reduce(classes.begin(), classes.end(), std::int64_t{0}, std::plus(),
                               std::mem_fn(&ClassRows::after));
}

ReducedRows reduced_rows(const Communicator& comm, const Reduction& reduction) {
  const Table& exported = reduction.rows.table;
  const Table rows = reduction.options.originals ? relabel(exported, reduction.features) : exported;
  const auto code = [rows](std::size_t row, std::size_t feature) {
    const Column& column = rows.features[feature];
    const std::int64_t entry = column.codes[row];
    // A shard's dictionary may lack some bins, so a bin's number is not its place there.
    return column.is_numeric() && entry != missing_code
               ? static_cast<std::int64_t>(column.numbers[entry])
               : entry - 1;
  };
  const auto label = [rows](std::size_t row, std::size_t) { return rows.labels[row]; };
  const auto weight = [rows](std::size_t row, std::size_t) { return rows.weight(row); };
  return {.codes = bulk_of_ranks(comm, {rows.rows(), rows.features.size()}, code),
          .labels = bulk_of_ranks(comm, {rows.rows()}, label),
          .weights = bulk_of_ranks(comm, {rows.rows()}, weight)};
}

}  // namespace leanset
