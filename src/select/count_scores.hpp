#pragma once

#include <cstddef>

#include "leanset/table.hpp"
#include "table/counts.hpp"

namespace leanset {

struct CountScores {
  double info_gain = 0;
  double chi_squared = 0;
  double gain_ratio = 0;
  double symmetric_uncertainty = 0;
};

/// The scores that follow from a feature's value x class table, after MDL cuts if it is numeric.
CountScores count_scores(const Column& column, const Counts& counts, std::size_t classes);

}  // namespace leanset
