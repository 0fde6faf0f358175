#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "leanset/evaluate.hpp"

namespace leanset {

/// `confusion` is square: [actual, predicted].
SparseConfusion to_sparse(std::span<const Weight> confusion);

/// The test rows of each class.
std::vector<Weight> tested_rows(const SparseConfusion& confusion, std::size_t classes);

/// A test row of class c counts as `row_weights[c]` rows. There is a weight for each class.
Scores score(const SparseConfusion& confusion, std::span<const double> row_weights);

/// A number for some ordered pairs of classes. The others have 0.
using ByClassPair = std::map<std::array<std::size_t, 2>, double>;

/// The sum of some confusion matrices, as shares of each actual class: {actual, predicted}.
ByClassPair confusion_shares(std::span<const SparseConfusion> matrices, std::size_t classes);

}  // namespace leanset
