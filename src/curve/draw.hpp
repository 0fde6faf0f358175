#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/random.hpp"
#include "curve/measure.hpp"

namespace leanset {

struct Draw {
  Sample sample;
  std::vector<Weight> units_by_class;
};

/// Draws `size` units without replacement: of the grown class alone, if there is one, along with
/// every unit of the others.
Draw draw_sample(const Pool& pool, std::int64_t size, const CurveOptions& options, Random& random);

/// Repeats or drops the sample's own rows, so that each class in it has the same weight. Nothing if
/// the method is none.
std::optional<Sample> rebalance(const Table& table, const Sample& drawn, Rebalance method,
                                Random& random);

}  // namespace leanset
