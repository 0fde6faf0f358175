#pragma once

#include <cstdint>
#include <optional>

#include "leanset/inspect.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// The tables are whole, and the test table conforms. Their labels are not looked at. There is no
/// result if either has too few rows.
std::optional<Drift> measure_drift(const Communicator& comm, const Table& training,
                                   const Table& test, const Learner& learner, std::uint64_t seed);

}  // namespace leanset
