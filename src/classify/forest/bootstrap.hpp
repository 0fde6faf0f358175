#pragma once

#include "base/random.hpp"
#include "classify/forest/node_rows.hpp"
#include "table/by_class.hpp"

namespace leanset::forest {

/// Draws each copy of a row Poisson(1) times, and so a row of n copies Poisson(n) times. The cost
/// then does not grow with the weights (Oza and Russell, "Online bagging and boosting", 2001).
/// Writes how often each row was drawn to `counts`, and lists the drawn ones in `rows` and `runs`.
NodeRows draw_bootstrap(const RowsByClass& sample, Random& random, Weight* counts, Row* rows,
                        ClassRun* runs);

}  // namespace leanset::forest
