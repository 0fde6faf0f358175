#pragma once

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// Sorts the rows of a table that a host shares by class, and then by which of their cells differ
/// from the column's commonest value. A trial's loops then take the same branches row after row.
void arrange_rows(const Communicator& comm, Table& table);

}  // namespace leanset
