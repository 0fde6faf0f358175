#pragma once

#include <span>
#include <vector>

#include "io/coding/column_builder.hpp"
#include "io/coding/faults.hpp"
#include "parallel/communicator.hpp"

// What all ranks' cells show a column to be. All ranks make each call together.

namespace leanset::io {

/// What becomes of a word in a column that must be numeric.
enum class StrayWords { faults, missing };

/// For each column, whether it must be numeric, or else has no word on any rank and was not asked
/// for as categorical. A number whose comma or point can be read in two ways is a fault.
std::vector<bool> find_numeric(const Communicator& comm, std::span<const ColumnBuilder> columns,
                               ColumnFaults& faults, StrayWords words = StrayWords::faults);

/// Adds a fault, and returns true, if a column with words seems to be one of numbers.
bool find_stray_words(const Communicator& comm, const ColumnBuilder& column, ColumnFaults& faults);

/// Whether it has no number but 0, which some tools write for a text that a row does not have.
bool has_only_zeros(const Communicator& comm, const ColumnBuilder& column);

/// Whether the text of all its numbers was kept, so that they can become categories. The answer is
/// the same at any rank count.
bool can_be_nominal(const Communicator& comm, const ColumnBuilder& column);

}  // namespace leanset::io
