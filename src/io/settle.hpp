#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/column_builder.hpp"
#include "leanset/parallel/communicator.hpp"
#include "leanset/table/column.hpp"

// Turns builders into columns, on the evidence of all ranks. All ranks make each call together.

namespace leanset::io {

/// For each column, whether it has no word on any rank, and was not asked for as nominal. It
/// refuses numbers whose comma or point can be read in two ways.
std::vector<bool> find_numeric(const Communicator& comm, std::span<const ColumnBuilder> columns);

/// Refuses a column that has a few words among its numbers.
void refuse_stray_words(const Communicator& comm, const ColumnBuilder& column);

/// Whether the spellings of all its numbers are at hand, at any rank count.
bool can_be_nominal(const Communicator& comm, const ColumnBuilder& column);

/// Why the words of a column show that it is no feature; empty if they do not.
std::string reason_in_words(const Communicator& comm, const ColumnBuilder& column);

Column settle_numeric(ColumnBuilder& column);
/// As `known`, it gives a dictionary of only the words that occur.
inline const std::array<std::string, 1> no_words;
/// Its dictionary starts with `known`, if that is given, and else has the declared words too.
Column settle_nominal(const Communicator& comm, ColumnBuilder& column,
                      std::span<const std::string> known = {});
/// Numbers as they are, and dates as seconds.
Column settle_times(const Communicator& comm, ColumnBuilder& column, bool day_first);

}  // namespace leanset::io
