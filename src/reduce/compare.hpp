#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "classify/failures.hpp"
#include "leanset/compare.hpp"
#include "leanset/learner.hpp"
#include "parallel/monitor.hpp"
#include "reduce/hdr.hpp"
#include "table/split.hpp"

namespace leanset {

/// It rises whenever a change to a reduction or to the testing changes a comparison's figures.
inline constexpr int comparison_version = 2;

/// CompareOptions, settled for one set of rows.
struct ComparisonPlan {
  /// HDR's values of k, in rising order.
  std::vector<int> bins;
  /// All but its `bins`.
  HdrOptions hdr;
  RankingOptions ranking;
  std::vector<LearnerPtr> learners;
  /// In rows.
  std::vector<std::int64_t> volumes;
  /// How the search sets its validation rows aside.
  SplitBy split_by = SplitBy::rows;
  std::uint64_t seed = 1;
};

struct ComparedRows {
  /// The training rows as they were read.
  Shard input;
  Shard distinct;
  /// What it took to find them, which every reduction but the random sample has to pay.
  double distinct_seconds = 0;
  /// Distinct rows, whole.
  Table training;
  Table test;
};

ComparedRows prepare_comparison(const Communicator& comm, Shard training, Shard test);

/// Adds to the root rank's `comparison` the configurations and volumes that it lacks, so it is
/// empty or comes from a call with the same rows and options. It calls `finished_one` after each.
/// A learner that joins `failures` has an empty matrix for that configuration.
void compare(const Communicator& comm, const ComparedRows& rows, const ComparisonPlan& options,
             Comparison& comparison, const std::function<void()>& finished_one, Monitor& monitor,
             LearnerFailures* failures = nullptr);

}  // namespace leanset
