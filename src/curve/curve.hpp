#pragma once

#include "classify/metrics.hpp"
#include "leanset/curve.hpp"

namespace leanset {

/// Of all a curve's trials. An archive holds the zeros too, and each costs about a nanosecond to
/// write or read.
inline constexpr double most_confusion_cells = 1e10;

/// The share of the rows that is held out if a curve needs fixed test rows and is given none.
inline constexpr const char* default_holdout = "30%";

/// The false positive rate of `Measure::recall_at_fpr`, if the metric names none.
inline constexpr const char* default_fpr = "1%";

/// [class]: the training rows that trials could draw.
inline const std::vector<Weight>& classes_in_pool(const Curve& curve) {
  return curve.sampled.empty() ? curve.available : curve.sampled;
}

/// The shares of all repeats at the largest size.
inline ByClassPair final_confusion(const Curve& curve) {
  return confusion_shares(curve.confusion.slice(curve.sizes.size() - 1), curve.classes.size());
}

}  // namespace leanset
