#pragma once

#include "leanset/archive/layout.hpp"
#include "leanset/curve/curve.hpp"
#include "leanset/fit/analysis.hpp"
#include "leanset/fit/points.hpp"

namespace leanset {

void lay_out(const ArchiveLayout& root, Curve& curve);
void lay_out(const ArchiveLayout& root, Points& points);
/// /fit, /backtest and /forecast.
void lay_out(const ArchiveLayout& root, Analysis& analysis);

/// Stores the points, and the fits, backtest and forecast that follow from them.
void store_analysis(Group& root, const Points& points, const FitOptions& options);

}  // namespace leanset
