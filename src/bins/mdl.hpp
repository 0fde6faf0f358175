#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "table/counts.hpp"

namespace leanset {

/// Midway, but always below `high`, even if the two are adjacent doubles.
double cut_between(double low, double high);

/// What the description length charges for naming the cut. Weka's classifiers and its attribute
/// evaluators differ here, and the results with them.
enum class CutCost { rows, candidate_cuts };

/// Fayyad and Irani's cuts, in rising order, each midway between two adjacent values that occur.
/// A value equal to a cut lies below it. `numbers` is the dictionary; missing cells are ignored.
std::vector<double> mdl_cuts(std::span<const Count> counts, std::span<const double> numbers,
                             std::size_t classes, CutCost cut_cost);

}  // namespace leanset
