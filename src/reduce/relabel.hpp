#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bins/bins.hpp"
#include "leanset/reduce.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// Bins each numeric feature of a sharded table. All ranks get the result.
std::vector<KeptFeature> fit_features(const Communicator& comm, const Table& shard,
                                      std::size_t bins, Scale scale);

/// Replaces numbers by their bins. The table has exactly these features.
Table relabel(const Table& table, std::span<const KeptFeature> features);

}  // namespace leanset
