#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "parallel/map.hpp"
#include "table/counts.hpp"

namespace leanset {

/// `compute(column, counts)` for each feature of a sharded table, on the rank that owns the
/// feature. Every rank gets all the results.
template <class Result>
std::vector<Result> map_features(const Communicator& comm, const Table& shard, auto compute) {
  std::vector<FinishedItem<Result>> own;
  for_each_owned_feature(comm, shard, [&](std::size_t feature, auto& column, auto& counts) {
    own.push_back({feature, compute(column, counts)});
  });
  return share_results(comm, shard.features.size(), std::move(own));
}

}  // namespace leanset
