#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/training/candidates.hpp"
#include "io/training/classes.hpp"

// Whether the label column's values can be classes. A fault is empty if they can.

namespace leanset::io {

std::string fault_in_numbers(const Communicator& comm, const ColumnBuilder& label);
std::string fault_in_labels(const std::vector<Label>& labels, const Plan& plan, bool all_numbers,
                            std::int64_t rows);

/// Throws an Error that names the fault, and the columns that would make a better label.
[[noreturn]] void refuse_label(const Communicator& comm, const Plan& plan,
                               const std::vector<Candidate>& candidates, std::string_view fault);

}  // namespace leanset::io
