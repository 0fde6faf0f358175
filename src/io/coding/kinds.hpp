#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "io/coding/column_builder.hpp"
#include "parallel/communicator.hpp"

// What all ranks' cells show a column to be. All ranks make each call together.

namespace leanset::io {

/// Of the ranks that have such a cell, the one with the earliest throws.
void refuse_earliest(const Communicator& comm, const std::optional<LocatedCell>& cell,
                     const ColumnBuilder& column, std::string_view cause);

/// For each column, whether it has no word on any rank, and was not asked for as nominal. It
/// refuses numbers whose comma or point can be read in two ways.
std::vector<bool> find_numeric(const Communicator& comm, std::span<const ColumnBuilder> columns);

/// Refuses a column that has a few words among its numbers.
void refuse_stray_words(const Communicator& comm, const ColumnBuilder& column);

/// Whether the spellings of all its numbers are at hand, at any rank count.
bool can_be_nominal(const Communicator& comm, const ColumnBuilder& column);

}  // namespace leanset::io
