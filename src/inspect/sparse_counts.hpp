#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "table/counts.hpp"

namespace leanset {

/// A column's value x class table, where most values have a single row. Such a value takes two
/// bytes here, and sixteen in `Counts`.
struct SparseCounts {
  /// By code: the class of a value that has a single row, and otherwise `no_class`.
  std::vector<ClassId> only_class;
  /// Of the other values.
  Counts repeated;
};

/// For each feature, whether it has nearly as many numbers as rows, and the rows have no weights.
std::vector<bool> have_sparse_counts(const Communicator& comm, const Table& shard);

/// As `for_each_owned_feature`, for a table of such features.
void for_each_sparse_feature(
    const Communicator& comm, const Table& shard,
    const std::function<void(std::size_t feature, const Column& column, const SparseCounts&)>& use);

}  // namespace leanset
