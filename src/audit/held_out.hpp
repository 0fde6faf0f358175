#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "leanset/learner.hpp"
#include "parallel/communicator.hpp"
#include "table/folds.hpp"
#include "table/split.hpp"

namespace leanset {

using HeldOutUse = std::function<void(int fold, Row row, std::span<const double> scores)>;

/// Trains a model for each of the first `count` folds of a whole table. Calls `use` for each row
/// that they test, on any one rank and in any order.
void score_held_out_rows(const Communicator& comm, const Table& table, const Folds& folds,
                         int count, const Learner& learner, std::uint64_t seed,
                         const HeldOutUse& use);

}  // namespace leanset
