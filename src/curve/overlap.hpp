#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "curve/curve.hpp"
#include "leanset/array.hpp"
#include "leanset/curve.hpp"
#include "leanset/table.hpp"

namespace leanset {

/// `table` is the one that the curve's samples were drawn from. The result has no classes if none
/// are confused, or if fewer than two numeric features vary in them.
Overlap sample_overlap(const Table& table, const Curve& curve, std::uint64_t seed);

}  // namespace leanset
