#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/evaluate.hpp"
#include "leanset/learner.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// The class of each of the test table's rows. The ranks share the work, and all get the result.
std::vector<ClassId> predict_all(const Communicator& comm, const Predictor& predictor,
                                 std::size_t rows);

/// Trains on every training row and tests on every test row. All ranks hold both tables whole, and
/// all get the result. Pass `replicate(distinct_rows(...))`: it is faster, and its canonical order
/// makes the result independent of the order of the input.
Evaluation evaluate(const Communicator& comm, const Table& training, const Table& test,
                    const Learner& learner, std::uint64_t seed);

}  // namespace leanset
