#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fit/models.hpp"
#include "fit/points.hpp"
#include "fit/targets.hpp"
#include "leanset/array.hpp"
#include "leanset/forecast.hpp"

namespace leanset {

/// Throws the UsageError that `analyse` would. It needs only the names and sizes of the points.
void check_fit_options(const Points& points, const FitOptions& options);

Analysis analyse(const Points& points, const FitOptions& options);

}  // namespace leanset
