#pragma once

#include <vector>

#include "leanset/archive/layout.hpp"
#include "leanset/classify/evaluation.hpp"

namespace leanset {

/// A subgroup of `group` for each classifier.
void lay_out_evaluations(const ArchiveLayout& group, std::vector<Evaluation>& evaluations);

/// /evaluation
struct Evaluations {
  std::vector<Evaluation> each;
};
void lay_out(const ArchiveLayout& root, Evaluations& evaluations);

}  // namespace leanset
