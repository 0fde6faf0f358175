#pragma once

#include "leanset/base/grid.hpp"
#include "leanset/classify/classifier.hpp"
#include "leanset/curve/pool.hpp"

namespace leanset {

struct Confusions {
  Grid<Weight> all;
  Grid<Weight> novel;
};

/// Tests on the pool's fixed test set, or else on every copy of every row that was not drawn.
Confusions test_model(const Model& model, const Pool& pool, const Sample& drawn);

}  // namespace leanset
