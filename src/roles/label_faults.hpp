#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parallel/communicator.hpp"
#include "roles/classes.hpp"

// Whether the label column's values can be classes. A fault is empty if they can.

namespace leanset::roles {

/// For a label that has no words. `numbers` are this rank's.
std::string fault_in_numbers(const Communicator& comm, std::span<const double> numbers);
std::string fault_in_labels(const std::vector<Label>& labels, const Plan& plan, bool all_numbers,
                            std::int64_t rows);

/// Whether the user is to be told that the label was a guess.
bool is_in_doubt(const std::vector<Label>& labels, const Plan& plan);

/// Refuses a last column that may as well be a feature. `inputs` are the files' names.
void require_evident_label(const Communicator& comm, const std::vector<Label>& labels,
                           const Plan& plan, bool all_numbers, const std::vector<Column>& features,
                           const Names& inputs);

/// Throws an Error that names the fault, and the columns that would make a better label.
[[noreturn]] void refuse_label(const Communicator& comm, const Plan& plan,
                               const std::vector<Column>& features, std::string_view fault);

}  // namespace leanset::roles
