#pragma once

#include <span>
#include <vector>

#include "fit/points.hpp"

namespace leanset {

/// How far a score may lie below and above the one measured, in a 90% interval.
struct Margins {
  double below = 0;
  double above = 0;
};

/// The margins that sampled test rows give each class's score in one trial, through its false
/// alarms. `confusion` is weighted up to all the rows, and a row of class c then counts as
/// `row_weights[c]`. One tested row stands for `untested_weight` more, at most.
std::vector<Margins> false_alarm_margins(const SparseConfusion& confusion,
                                         std::span<const double> row_weights,
                                         double untested_weight, Measure measure);

}  // namespace leanset
