#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "archive/group.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// The ranks' rows, end to end in rank order. `local_shape` is {rows} or {rows, columns} of this
/// rank, and `cell(row, column)` must own what it reads. All ranks make it together, and only the
/// root's sink gets rows. MPI ranks read it together. Among threads the root reads it alone, during
/// the job or after it, and the others' reading does nothing.
Bulk bulk_of_ranks(const Communicator& comm, const std::vector<std::size_t>& local_shape,
                   std::function<std::int64_t(std::size_t row, std::size_t column)> cell);

}  // namespace leanset
