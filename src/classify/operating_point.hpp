#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "leanset/evaluate.hpp"
#include "leanset/table.hpp"

namespace leanset {

/// `class_scores` starts with those of the normal classes.
inline double attack_score(std::span<const double> class_scores, std::size_t normal_classes) {
  return 1 - std::accumulate(class_scores.begin(), class_scores.begin() + normal_classes, 0.0);
}

struct ScoredRow {
  double attack_score;
  ClassId label;
  Weight weight;
};

/// For each rate, the point with the lowest threshold that at most that share of the normal rows
/// exceed. `table` gives the classes. With no normal row the threshold is NaN, and no row raises an
/// alert.
std::vector<OperatingPoint> operating_points(std::span<const ScoredRow> rows, const Table& table,
                                             std::span<const double> fprs);

/// The same for one rate and every row of a table.
OperatingPoint operating_point(const Table& test, std::span<const double> attack_scores,
                               double fpr);

}  // namespace leanset
