#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "leanset/reduce.hpp"
#include "parallel/monitor.hpp"
#include "reduce/hdr.hpp"
#include "table/split.hpp"

namespace leanset {

/// In both shards, rows with equal features are on one rank, as `distinct_rows` leaves them.
std::vector<ClassRows> count_class_rows(const Communicator& comm, const Shard& distinct,
                                        const Shard& reduced);

/// The reduced rows, and the test rows in their form, as if both were exported and read again.
WholeSplit reduced_split(const Communicator& comm, const Reduction& reduction, const Shard& test);

/// `distinct` is what was reduced, and `test` conforms to it.
Assessment assess(const Communicator& comm, const Shard& distinct, const Reduction& reduction,
                  Shard test, std::span<const LearnerPtr> learners, std::uint64_t seed,
                  Monitor& monitor);

}  // namespace leanset
