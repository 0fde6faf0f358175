#pragma once

#include <vector>

#include "io/training/candidates.hpp"

namespace leanset::io {

/// Gives a reason to each candidate that is equal in every row to an earlier one or to the label.
/// All ranks call it together.
void mark_copies(const Communicator& comm, const Plan& plan, const Column& label,
                 bool label_is_numbers, std::vector<Candidate>& candidates);

}  // namespace leanset::io
