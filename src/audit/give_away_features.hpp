#pragma once

#include <cstddef>
#include <vector>

#include "leanset/inspect.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// Fills in the audit's best features, give-aways and markers, on every rank. Returns the features
/// that are give-aways or have markers.
std::vector<std::size_t> find_give_away_features(const Communicator& comm, const Table& shard,
                                                 Audit& audit);

}  // namespace leanset
