#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "leanset/classify/classifier.hpp"
#include "leanset/parallel/monitor.hpp"
#include "leanset/reduce/comparison.hpp"
#include "leanset/reduce/hdr.hpp"

namespace leanset {

struct CompareOptions {
  /// HDR's values of k, in rising order. The rival matches the last one's features and rows.
  std::vector<int> bins{5, 10, 25};
  /// All but its `bins`. Its `weights` holds for the rival too, but the search has its defaults.
  HdrOptions hdr;
  RankingOptions ranking;
  /// The search for settings is made for the first.
  std::vector<ClassifierOptions> classifiers;
  /// Parts of the training data on which to time HDR and the rival, in rows.
  std::vector<std::int64_t> volumes;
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
/// empty or comes from a call with the same rows and options. After each it asks `go_on`, which
/// must answer alike on all ranks. Returns whether the comparison is complete.
bool compare(const Communicator& comm, const ComparedRows& rows, const CompareOptions& options,
             Comparison& comparison, const std::function<bool()>& go_on, Monitor& monitor);

}  // namespace leanset
