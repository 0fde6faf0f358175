#pragma once

#include "base/random.hpp"
#include "leanset/table.hpp"

namespace leanset::forest {

/// How often a bootstrap draws a row that stands for `copies` rows. Each copy is drawn Poisson(1)
/// times, so the row Poisson(copies) times, and the cost does not grow with the weights
/// (Oza and Russell, "Online bagging and boosting", 2001).
float bootstrap_count(Weight copies, Random& random);

}  // namespace leanset::forest
