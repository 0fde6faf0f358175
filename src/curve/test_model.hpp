#pragma once

#include <tuple>
#include <vector>

#include "curve/pool.hpp"
#include "leanset/curve.hpp"
#include "leanset/learner.hpp"

namespace leanset {

struct Confusions {
  std::vector<ConfusionCell> all;
  /// Of the test rows that have no duplicate among the rows drawn.
  std::vector<ConfusionCell> novel;

  auto fields() { return std::tie(all, novel); }
};

/// Tests on the pool's fixed test set, or else on every copy of every row that was not drawn.
Confusions test_model(const Predictor& predictor, const Pool& pool, const Sample& drawn);

}  // namespace leanset
