#include "cli/fit_options.hpp"

#include "leanset/archive/curve.hpp"

namespace leanset::cli {

void Fitting::declare(Options& options) {
  options.insert(
      options.end(),
      {{"--at", "SIZES", "forecast the score at these sizes (default: 2x,10x)", &fit.at},
       {"--target", "CLASS=F", "find the rows needed for this score; F alone: in every class",
        &fit.targets},
       {"--metric", "NAME", "the score to fit and forecast", &metric.name, metric_names()},
       {"--prevalence", "CLASS=SHARE", "score for this mix of traffic, as Normal=99%",
        &metric.prevalence},
       {"--fit-to", "SIZE", "the largest size that the fits and the forecast use", &fit.fit_to},
       {"--cutoffs", "SIZES", "where the backtest stops fitting (default: 10%,20%,50%)",
        &fit.cutoffs}});
}

void Fitting::check(const Curve& planned) const {
  check_fit_options(plan_points(planned, metric), fit);
}

void Fitting::store_results(Group& results, const Curve& curve) const {
  store(results, curve);
  store_analysis(results, curve_points(curve, metric), fit);
}

}  // namespace leanset::cli
