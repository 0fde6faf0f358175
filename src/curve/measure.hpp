#pragma once

#include <cstddef>
#include <functional>

#include "curve/curve.hpp"
#include "curve/pool.hpp"
#include "leanset/curve.hpp"
#include "leanset/learner.hpp"

namespace leanset {

/// A curve with its sizes, and no trial measured yet.
Curve plan_curve(const Pool& pool, const CurveOptions& options);

/// Gives the curve the sizes and repeats of an earlier one too, and the trials that it has
/// measured.
void adopt_trials(Curve& curve, const Curve& earlier);

std::size_t count_measured_trials(const Curve& curve);

/// Only a checkpoint is not.
inline bool is_complete(const Curve& curve) {
  return count_measured_trials(curve) == curve.sizes.size() * curve.repeats();
}

/// Both are called on the root, one call at a time.
struct TrialHooks {
  /// After each trial is entered in the curve. `done` is a share of this run's work.
  std::function<void(double done)> measured = [](double) {};
  /// As a Collector's.
  std::function<void(bool stopping)> poll = [](bool) {};
};

/// The ranks share the trials that the root's curve lacks, and the root enters their results.
void measure_curve(const Communicator& comm, const Pool& pool, const CurveOptions& options,
                   Curve& curve, const TrialHooks& hooks = {});

}  // namespace leanset
