#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "io/coding/coder.hpp"
#include "io/planning/plan.hpp"
#include "parallel/monitor.hpp"

// All ranks make each call together.

namespace leanset::io {

/// A column of the plan, which is a feature unless there is a reason.
struct Candidate {
  Column column;
  std::string reason;
  std::int64_t infinite_cells = 0;
};

/// One for each of the plan's features. It gives the reasons that a column's own values show.
std::vector<Candidate> settle_features(const Communicator& comm, const Plan& plan, RawTable& raw,
                                       std::int64_t rows, Monitor& monitor);

std::vector<Column> columns_of(const std::vector<Candidate>& candidates);

/// How many different values each column has, up to `cap`.
std::vector<std::size_t> count_different(const Communicator& comm,
                                         const std::vector<Column>& columns, std::size_t cap);

}  // namespace leanset::io
