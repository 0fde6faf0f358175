#pragma once

#include <cstdint>

#include "neighbours/space.hpp"
#include "parallel/communicator.hpp"
#include "table/shard.hpp"

namespace leanset {

/// All the rows up to 250,000. Above that, as many up to 250,000 as a fixed amount of work allows.
std::int64_t default_queries(const Communicator& comm, const Shard& distinct, const Space& space);

}  // namespace leanset
