#pragma once

#include "fit/baseline.hpp"
#include "fit/model_family.hpp"
#include "fit/test_noise.hpp"

namespace leanset {

/// A series beyond its last size: its baseline, corrected by how such curves went on.
class Extrapolation {
 public:
  /// `tested` is the interval that the noise of the test rows gives the last mean.
  Extrapolation(Baseline baseline, ModelFamily family, const Interval& tested);

  Interval at(double size) const;

 private:
  /// One side of the interval.
  struct Side {
    /// The logarithms of the factors on the baseline's margin, at the last size and far beyond it.
    double near;
    double far;
    /// The margin that the test rows add, in the evidence's link.
    double test_margin;
  };

  Baseline baseline_;
  /// In the evidence's link: the level at the last size, and the gain at ten times that size.
  double level_;
  double gain_;
  double decay_;
  Side below_;
  Side above_;
};

}  // namespace leanset
