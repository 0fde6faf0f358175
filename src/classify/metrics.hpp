#pragma once

#include <span>
#include <string>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/evaluate.hpp"
#include "leanset/table.hpp"

namespace leanset {

Scores score(std::span<const double> confusion);

/// The sum of some confusion matrices, as shares of each actual class. NaN if it has no test row.
Grid<double> confusion_shares(std::span<const Weight> matrices, std::size_t classes);

}  // namespace leanset
