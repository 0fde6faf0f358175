#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "classify/metrics.hpp"
#include "leanset/array.hpp"
#include "leanset/curve.hpp"
#include "leanset/table.hpp"

namespace leanset {

/// The shares of all repeats at the largest size.
inline Grid<double> final_confusion(const Curve& curve) {
  return confusion_shares(curve.confusion.slice(curve.sizes.size() - 1), curve.classes.size());
}

/// What one trial fills in.
inline constexpr std::array trial_grids{&Curve::training_counts, &Curve::confusion,
                                        &Curve::novel_confusion};

}  // namespace leanset
