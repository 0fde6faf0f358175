#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "archive/group.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// The ranks' rows, end to end in rank order. `local_shape` is {rows} or {rows, columns} of this
/// rank, and `cell(row, column)` must stay valid until the archive is saved. All ranks make it
/// together, store it in their trees, and pour it together; only the root's sink gets rows.
Bulk bulk_of_ranks(const Communicator& comm, const std::vector<std::size_t>& local_shape,
                   std::function<std::int64_t(std::size_t row, std::size_t column)> cell);

}  // namespace leanset
