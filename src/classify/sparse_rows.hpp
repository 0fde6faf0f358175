#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "leanset/learner.hpp"
#include "parallel/communicator.hpp"
#include "table/counts.hpp"

namespace leanset {

/// A table by rows, listing only the cells that differ from their column's commonest value: in
/// traffic, about a third. Each value of a listed column has a number, its slot.
struct SparseRows {
  /// Lists are padded to a multiple of this with slot 0, which belongs to no value.
  static constexpr std::size_t stride = 4;

  struct Listed {
    std::size_t feature;
    std::uint32_t first_slot;
    Code commonest;
  };
  std::vector<Listed> listed;
  /// Numeric features with so many values that a table over them would cost more than the rows.
  std::vector<std::size_t> unlisted;
  std::size_t slot_count = 1;
  Array<std::uint64_t> starts;
  Array<std::uint32_t> slots;

  std::span<const std::uint32_t> of(Row row) const {
    return {slots.data() + starts[row], slots.data() + starts[row + 1]};
  }
};

/// A table with its sparse rows, which are held once a host. Both Naive Bayes learners train on it
/// and classify it.
struct SparseTable : PreparedTable {
  SparseTable(const Communicator& comm, Table rows);
  SparseRows sparse;
};

/// Calls `use(feature, counts)` with the sample's counts of each listed feature, in order.
void count_listed_features(const SparseTable& prepared, const Sample& sample,
                           const std::function<void(std::size_t, const Counts&)>& use);

}  // namespace leanset
