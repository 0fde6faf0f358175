#include "classify/sparse_rows.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "parallel/host_memory.hpp"
#include "table/commonest.hpp"

namespace leanset {
namespace {

/// Calls `use(row, slots)` for this rank's share of the host's rows.
void for_each_list(const Communicator& comm, const Table& table, const SparseRows& sparse,
                   auto use) {
  constexpr std::size_t block = 256;
  const Run part = part_on_host(comm, table.rows());
  const std::size_t width = sparse.listed.size();
  std::vector<std::uint32_t> lists(block * width);
  for (std::size_t first = part.first; first < part.end(); first += block) {
    const std::size_t rows = std::min(block, part.end() - first);
    std::vector<std::size_t> lengths(rows);
    for (const SparseRows::Listed column : sparse.listed) {
      table.features[column.feature].codes.visit([&](auto codes) {
        for (std::size_t i = 0; i < rows; ++i) {
          // A commonest value is overwritten by the next, which needs no branch.
          lists[i * width + lengths[i]] = column.first_slot + codes[first + i];
          lengths[i] += codes[first + i] != column.commonest ? 1 : 0;
        }
      });
    }
    for (std::size_t i = 0; i < rows; ++i) {
      use(first + i, std::span(lists).subspan(i * width, lengths[i]));
    }
  }
}

/// The sample's weight in each slot and class: [slot, class].
std::vector<Weight> count_slots(const SparseRows& rows, const Table& table, const Sample& sample) {
  constexpr std::size_t rows_ahead = 8;
  const std::size_t classes = table.classes.size();
  std::vector<Weight> cells(rows.slot_count * classes);
  const std::size_t size = sample.rows.size();
  for (std::size_t i = 0; i < size; ++i) {
    __builtin_prefetch(rows.of(sample.rows[std::min(i + rows_ahead, size - 1)]).data());
    const Weight weight = sample.weights[i];
    Weight* const of_class = &cells[table.labels[sample.rows[i]]];
    const auto slots = rows.of(sample.rows[i]);
    for (std::size_t first = 0; first < slots.size(); first += SparseRows::stride) {
      for (std::size_t j = 0; j < SparseRows::stride; ++j) {
        of_class[slots[first + j] * classes] += weight;
      }
    }
  }
  return cells;
}

/// Gives the value that was not listed whatever the others leave of each class.
void add_remainder(Counts& counts, Code code, std::vector<Weight> left) {
  for (const Count& count : counts) left[count.label] -= count.weight;
  Counts remainder = list_counts(left, left.size());
  for (Count& count : remainder) count.code = code;
  counts.insert(std::ranges::lower_bound(counts, code, {}, &Count::code), remainder.begin(),
                remainder.end());
}

SparseRows make_sparse_rows(const Communicator& comm, const Table& table) {
  SparseRows sparse;
  const std::size_t most_cells = std::min<std::size_t>(table.rows(), 1 << 17);
  for (std::size_t feature = 0; feature < table.features.size(); ++feature) {
    const Column& column = table.features[feature];
    if (column.is_numeric() && column.dictionary_size() * table.classes.size() > most_cells) {
      sparse.unlisted.push_back(feature);
      continue;
    }
    sparse.listed.push_back(
        {feature, static_cast<std::uint32_t>(sparse.slot_count), commonest_code(column)});
    sparse.slot_count += column.dictionary_size();
  }

  sparse.starts = fill_on_host<std::uint64_t>(comm, table.rows() + 1, [&](auto starts) {
    for_each_list(comm, table, sparse, [&](std::size_t row, auto slots) {
      constexpr std::size_t stride = SparseRows::stride;
      starts[row + 1] = (slots.size() + stride - 1) / stride * stride;
    });
    comm.barrier();
    if (comm.is_host_leader()) std::partial_sum(starts.begin(), starts.end(), starts.begin());
  });
  sparse.slots = fill_on_host<std::uint32_t>(comm, sparse.starts[table.rows()], [&](auto all) {
    for_each_list(comm, table, sparse, [&](std::size_t row, auto slots) {
      std::ranges::copy(slots, all.begin() + sparse.starts[row]);
    });
  });
  return sparse;
}

}  // namespace

SparseTable::SparseTable(const Communicator& comm, Table rows)
    : PreparedTable(std::move(rows)), sparse(make_sparse_rows(comm, table())) {}

void count_listed_features(const SparseTable& prepared, const Sample& sample,
                           const std::function<void(std::size_t, const Counts&)>& use) {
  const Table& table = prepared.table();
  const std::size_t classes = table.classes.size();
  const std::vector<Weight> cells = count_slots(prepared.sparse, table, sample);
  const std::vector<Weight> totals = class_weights(table, sample);
  for (const auto [feature, first_slot, commonest] : prepared.sparse.listed) {
    const std::size_t values = table.features[feature].dictionary_size();
    Counts counts = list_counts({&cells[first_slot * classes], values * classes}, classes);
    add_remainder(counts, commonest, totals);
    use(feature, counts);
  }
}

}  // namespace leanset
