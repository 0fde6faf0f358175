#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "classify/evaluation.hpp"
#include "leanset/reduce.hpp"
#include "parallel/monitor.hpp"
#include "reduce/hdr.hpp"

namespace leanset {

/// In both shards, rows with equal features are on one rank, as `distinct_rows` leaves them.
std::vector<ClassRows> count_class_rows(const Communicator& comm, const Shard& distinct,
                                        const Shard& reduced);

/// `distinct` is what was reduced, and `test` conforms to it.
Assessment assess(const Communicator& comm, const Shard& distinct, const Reduction& reduction,
                  const Shard& test, std::span<const LearnerPtr> learners, std::uint64_t seed,
                  Monitor& monitor);

}  // namespace leanset
