#pragma once

#include <cstdint>
#include <vector>

#include "fit/analysis.hpp"

namespace leanset {

Backtest backtest(const Points& points, const std::vector<std::int64_t>& cutoffs);

}  // namespace leanset
