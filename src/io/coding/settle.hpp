#pragma once

#include <array>
#include <span>
#include <string>

#include "io/coding/column_builder.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

// Turns builders into columns. All ranks make each call together.

namespace leanset::io {

Column settle_numeric(ColumnBuilder& column);
/// Each number becomes the first of the dictionary's that is not less. The last must be the largest
/// double.
Column settle_rounded_up(ColumnBuilder& column, const Array<double>& dictionary);
/// As `known`, it gives a dictionary of only the words that occur.
inline const std::array<std::string, 1> no_words;
/// Its dictionary starts with `known`, if that is given, and else has the declared words too.
Column settle_nominal(const Communicator& comm, ColumnBuilder& column,
                      std::span<const std::string> known = {});
/// Numbers as they are, and dates as seconds.
Column settle_times(const Communicator& comm, ColumnBuilder& column, bool day_first);

}  // namespace leanset::io
