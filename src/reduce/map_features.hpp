#pragma once

#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include "parallel/message.hpp"
#include "table/counts.hpp"

namespace leanset {

template <class Result>
struct FeatureResult {
  std::size_t feature;
  Result result;

  auto fields() { return std::tie(feature, result); }
};

/// `compute(column, counts)` for each feature of a sharded table, on the rank that owns the
/// feature. Every rank gets all the results.
template <class Result>
std::vector<Result> map_features(const Communicator& comm, const Table& shard, auto compute) {
  using Found = FeatureResult<Result>;
  std::vector<Found> own;
  for_each_owned_feature(comm, shard, [&](std::size_t feature, auto& column, auto& counts) {
    own.push_back({feature, compute(column, counts)});
  });
  std::vector<Result> results(shard.features.size());
  for (const Message& message : comm.all_gather(to_message(std::move(own)))) {
    for (Found& found : from_message<std::vector<Found>>(message)) {
      results[found.feature] = std::move(found.result);
    }
  }
  return results;
}

}  // namespace leanset
