#pragma once

#include <cstddef>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// For each class, the few features that best tell it from all the others when both sides count
/// alike; their union, in rising order. Scores over all rows hardly notice a rare class.
std::vector<std::size_t> features_of_each_class(const Communicator& comm, const Table& shard);

}  // namespace leanset
