#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

// A few overflowed counters, such as 1e44, would flatten the scale of their whole column. A number
// is *absurd* if it is at the end of what a 64-bit counter holds or beyond, and also a billion
// times the upper quartile of its column. The first test spares the heavy tails of real traffic.
// The second spares a column whose numbers are all large.

namespace leanset {

struct AbsurdCell {
  Row row;
  std::uint32_t feature;
  double value;
};

/// For each feature, the least magnitude that is absurd. All ranks call it together.
std::vector<double> find_absurd_limits(const Communicator& comm, const Table& table);

/// Makes the cells at or past their feature's limit missing. Returns them, by feature and row.
std::vector<AbsurdCell> remove_absurd_cells(Table& table, std::span<const double> limits);

/// Such as "20 absurdly large cells, in 'bytes'", given each feature's count. Empty if all are 0.
std::string describe_absurd_cells(std::span<const std::string> features,
                                  std::span<const std::int64_t> counts);

}  // namespace leanset
