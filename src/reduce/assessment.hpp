#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "classify/failures.hpp"
#include "leanset/reduce.hpp"
#include "parallel/monitor.hpp"
#include "reduce/hdr.hpp"
#include "reduce/promise.hpp"
#include "table/split.hpp"

namespace leanset {

/// In both shards, rows with equal features are on one rank, as `distinct_rows` leaves them.
std::vector<ClassRows> count_class_rows(const Communicator& comm, const Shard& distinct,
                                        const Shard& reduced);

/// The reduced rows, and the test rows in their form, as if both were exported and read again.
WholeSplit reduced_split(const Communicator& comm, const Reduction& reduction, const Shard& test);

/// Tests the learners on the reduced rows, on all the rows, and on both controls. `distinct` is
/// what was reduced, and `test` conforms to it. The promise, whether or not it was made, gives the
/// losses their limits, and the operating points their rate. Only the root gets the evaluations.
/// If it adds to `failures`, as `evaluate_each` does, the assessment is not whole.
Assessment assess(const Communicator& comm, const Shard& distinct, const Reduction& reduction,
                  Shard test, std::span<const LearnerPtr> learners, std::uint64_t seed,
                  const Promise& promise, Monitor& monitor, LearnerFailures* failures = nullptr);

/// The same for some rows of the input that were kept as they are.
Assessment assess(const Communicator& comm, const Shard& distinct, Shard kept, Shard test,
                  std::span<const LearnerPtr> learners, std::uint64_t seed, const Promise& promise,
                  Monitor& monitor, LearnerFailures* failures = nullptr);

/// `count` of the table's rows, with a weight counting as that many copies. Every class gives the
/// same number, to within one, or all that it has.
Sample capped_sample(const Table& table, Weight count, std::uint64_t seed);

}  // namespace leanset
