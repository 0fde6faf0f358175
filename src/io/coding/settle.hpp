#pragma once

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
/// Its dictionary has the `known` categories, and then the other words that occur.
Column settle_nominal(const Communicator& comm, ColumnBuilder& column,
                      std::span<const std::string> known = {});
/// Its dictionary has the words that occur, and those that the inputs declare.
Column settle_declared(const Communicator& comm, ColumnBuilder& column);
/// Numbers as they are, and dates as seconds.
Column settle_times(const Communicator& comm, ColumnBuilder& column, bool day_first);

}  // namespace leanset::io
