#pragma once

#include "cli/command.hpp"
#include "leanset/archive/group.hpp"
#include "leanset/curve/curve.hpp"
#include "leanset/fit/analysis.hpp"

namespace leanset::cli {

/// What `curve` and `forecast` do with a measured curve.
struct Fitting {
  Metric metric;
  FitOptions fit;

  /// --fit-to, --cutoffs, --at, --target, --metric and --prevalence.
  void declare(Options& options);
  /// Refuses wrong values before any trial. The curve needs everything but its grids.
  void check(const Curve& planned) const;
  /// Stores /curve, /points, /fit, /backtest and /forecast. Only the root rank need call it.
  void store_results(Group& results, const Curve& curve) const;
};

}  // namespace leanset::cli
