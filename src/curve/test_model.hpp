#pragma once

#include "curve/pool.hpp"
#include "leanset/array.hpp"
#include "leanset/learner.hpp"

namespace leanset {

struct Confusions {
  Grid<Weight> all;
  Grid<Weight> novel;
};

/// Tests on the pool's fixed test set, or else on every copy of every row that was not drawn.
Confusions test_model(const Predictor& predictor, const Pool& pool, const Sample& drawn);

}  // namespace leanset
