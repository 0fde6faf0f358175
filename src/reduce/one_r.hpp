#pragma once

#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// For each feature, the share of the rows that its OneR rule gets right (Holte, 1993). All ranks
/// hold the table whole.
std::vector<double> one_r_scores(const Communicator& comm, const Table& table);

}  // namespace leanset
