#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "leanset/bins/bins.hpp"
#include "leanset/parallel/communicator.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

struct KeptFeature {
  std::string name;
  /// None for a nominal feature.
  std::optional<Bins> bins;
  /// A nominal feature's values in the training rows.
  std::vector<std::string> values;
};

/// Bins each numeric feature of a sharded table. All ranks get the result.
std::vector<KeptFeature> fit_features(const Communicator& comm, const Table& shard,
                                      std::size_t bins, Scale scale);

/// Replaces numbers by their bins. The table has exactly these features.
Table relabel(const Table& table, std::span<const KeptFeature> features);

}  // namespace leanset
