#pragma once

#include <cstdint>

#include "neighbours/space.hpp"
#include "parallel/communicator.hpp"
#include "table/shard.hpp"

namespace leanset {

/// ReliefF's number of queries: all the rows up to 250,000, and above that at most 250,000. It
/// follows from the rows alone.
std::int64_t default_queries(const Communicator& comm, const Shard& distinct, const Space& space);

}  // namespace leanset
