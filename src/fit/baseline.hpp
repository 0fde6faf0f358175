#pragma once

#include <numbers>
#include <span>
#include <vector>

#include "fit/evidence.hpp"
#include "fit/mixture.hpp"

namespace leanset {

/// Time is log size, and is 0 at the last size. This is the time at ten times that size.
inline constexpr double tenfold = std::numbers::ln10;

/// The points of a series that a forecast may use. There is at least one.
struct KnownSeries {
  std::span<const Point> points;
  bool is_average;
};

/// The Bayesian average of trends for one series, before the learnt correction.
struct Baseline {
  Evidence evidence;
  Mixture mixture;
  bool is_average;
  bool has_others = false;
  /// Whether its model was scored class by class. Such curves are rougher than those of accuracy.
  bool is_of_classes = false;
  /// By how much the other classes are steeper than usual, and score higher. 0 if there are none.
  double others_steeper = 0;
  double others_higher = 0;

  /// The distribution of a mean that is measured at this time, in the evidence's log-odds.
  Normal level_at(double time) const;
  /// The probability that the curve follows a law exactly or is flat, and so needs no correction.
  double exactness() const;
};

/// The series are those of one model. `drawn_at_random` is as for `Evidence`.
std::vector<Baseline> fit_baselines(std::span<const KnownSeries> all, bool drawn_at_random);

}  // namespace leanset
