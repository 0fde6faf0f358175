#pragma once

#include <optional>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// The shard's rows that may have the same features as another row of any shard, in rising order.
/// No other row does. There is no answer if no feature has enough values to rule many rows out.
std::optional<std::vector<Row>> find_possible_duplicates(const Communicator& comm,
                                                         const Table& shard);

}  // namespace leanset
