#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "curve/pool.hpp"

namespace leanset {

struct PoolCap {
  /// The most sampling units of the training rows, and of the test rows.
  std::int64_t limit = CurveOptions::default_pool_rows;
  /// If given, the limit rises to what this returns for the training rows' number of units.
  std::function<std::int64_t(std::int64_t units)> units_needed;
  /// Whether a rare class gets more than its share of the training rows, as it does of test rows.
  bool tops_up_training = true;
  std::uint64_t seed = 1;
};

/// As `make_pool`, but a side that passes the limit is first cut down to a random sample, on the
/// ranks that hold it.
Pool make_capped_pool(const Communicator& comm, Shard training, std::optional<Shard> test,
                      Duplicates duplicates, const PoolCap& cap);

}  // namespace leanset
