#pragma once

#include <span>

#include "classify/evaluation.hpp"
#include "table/split.hpp"
#include "workflows/rows.hpp"

namespace leanset {

/// Refuses, before any work is done, learners whose results could not be kept.
inline void check_learners(std::span<const LearnerPtr> learners) {
  require_learners(learners);
  distinct_names(learners);
}

inline SplitBy split_by(const ReadOptions& reading) {
  if (!reading.group_by.empty()) return SplitBy::group;
  return reading.order_by.empty() ? SplitBy::rows : SplitBy::order;
}

}  // namespace leanset
