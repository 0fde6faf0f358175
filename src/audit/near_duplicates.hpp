#pragma once

#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

struct NearDuplicate {
  Row row = 0;
  /// It comes earlier in the input.
  Row original = 0;
  double distance = 0;
};

/// Thins out a whole table of distinct rows, which has source rows, until no two of one class are
/// near each other. Returns the rows that were removed.
std::vector<NearDuplicate> find_near_duplicates(const Communicator& comm, const Table& table);

}  // namespace leanset
