#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "curve/capped_pool.hpp"
#include "curve/pool.hpp"
#include "leanset/curve.hpp"

// Which trials a curve has.

namespace leanset {

/// Unless the options limit the pool, it grows to hold their largest size. The result refers to
/// them.
PoolCap plan_cap(const CurveOptions& options);

/// A curve with its sizes and repeats, and no trial measured yet.
Curve plan_curve(const Pool& pool, const CurveOptions& options);

/// The trials on later traffic that stand beside the curve's largest size. `later` has each class's
/// earlier rows to train on, and its latest to test on.
Curve plan_later_trials(const Pool& later, const Curve& curve);

/// Copies the measured trials that `to` plans, unless they lack alerts at one of its rates.
void copy_trials(const Curve& from, Curve& to);

/// Gives the curve the sizes and repeats of an earlier one too, and copies its trials.
void adopt_trials(Curve& curve, const Curve& earlier);

/// Gives the options the pool, the sizes and the repeats of a run that has all the earlier curve's
/// trials too.
void cover_trials(const Curve& earlier, CurveOptions& options);

std::size_t count_planned_trials(const Curve& curve);
std::size_t count_measured_trials(const Curve& curve);

/// Only a checkpoint is not.
inline bool is_complete(const Curve& curve) {
  return count_measured_trials(curve) == count_planned_trials(curve);
}

/// The false positive rate that the metric names, or the default.
double fpr_of(const Metric& metric);
/// Its place among the rates, however it was rounded when it was read.
std::optional<std::size_t> find_fpr(std::span<const double> fprs, double fpr);

}  // namespace leanset
