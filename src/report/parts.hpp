#pragma once

#include "classify/metrics.hpp"
#include "curve/curve.hpp"
#include "fit/analysis.hpp"
#include "leanset/compare.hpp"
#include "leanset/curve.hpp"
#include "leanset/inspect.hpp"
#include "leanset/reduce.hpp"
#include "leanset/results.hpp"
#include "select/ranking.hpp"
