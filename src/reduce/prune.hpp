#pragma once

#include <span>
#include <vector>

#include "leanset/reduce/thin.hpp"

namespace leanset {

/// Removes kept rows, the least missed first, for as long as 1-NN on the rest gets the `judges`
/// right within the tolerance. It leaves each class its floor, and knn's scaling as it is. Both
/// lists rise.
void prune(const Communicator& comm, const Table& table, std::span<const Row> judges,
           const Thinning& options, std::vector<Row>& kept);

}  // namespace leanset
