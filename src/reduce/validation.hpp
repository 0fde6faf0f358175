#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "leanset/error.hpp"
#include "leanset/learner.hpp"
#include "leanset/reduce.hpp"
#include "reduce/fold_scores.hpp"
#include "reduce/search_progress.hpp"
#include "table/folds.hpp"
#include "table/split.hpp"

namespace leanset {

using FeatureSets = std::map<FeatureSet, std::vector<std::size_t>>;

struct ValidationOptions {
  LearnerPtr learner;
  SplitBy by = SplitBy::rows;
  std::uint64_t seed = 1;
  Promise promise;
  SearchLog log;
  /// Up to this size of table each rank takes trials of its own, with its own copy of their rows.
  /// Above it the ranks share each trial, and a host holds one copy.
  std::size_t most_cells_alone = 20'000'000;
};

/// As `distinct_rows`, but rows of different groups or times stay apart, and keep that column.
Shard distinct_rows_by_metadata(const Communicator& comm, Shard shard);

/// The groups or times cannot be split for validation. All ranks throw it together.
class TooFewUnits : public Error {
 public:
  using Error::Error;
};

/// Measures reductions on rows that are set aside from the training data. All ranks make the same
/// calls and get the same results.
///
/// A fold tests on a fifth of each class and trains on the rest. One fold is used, or all five if a
/// class has few units. The folds and the bins are made once, and candidates that differ only in
/// their thinning share their merged rows.
class Validation {
 public:
  /// Measures the unreduced rows. `rows` come from `distinct_rows`, or from
  /// `distinct_rows_by_metadata` for a split by order or group. Throws if they are too few.
  Validation(const Communicator& comm, Shard rows, FeatureSets feature_sets,
             ValidationOptions options);

  int folds() const { return folds_used_; }
  /// The distinct rows that are validated on, over all folds.
  std::int64_t count_rows() const;
  const std::vector<ClassId>& untested_classes() const { return scorer_.untested_classes(); }
  const std::vector<std::int64_t>& tested_rows() const { return scorer_.tested_rows(); }
  Quality unreduced() const;

  /// Fills in each candidate's quality and losses.
  void measure(std::span<Candidate> candidates, const std::function<void(double)>& progress);

 private:
  /// Of one trial, or summed over the folds.
  struct Outcome {
    std::int64_t training_rows = 0;
    Tally tally;

    void add(const Outcome& other);
  };
  /// The ranks that work on one trial, and those among which the trials are handed out.
  struct Teams {
    Communicator within;
    Communicator across;
  };

  Outcome empty_outcome() const;
  Outcome sum_over_ranks(const Communicator& across, const Outcome& own) const;
  /// The next outcome in the log, if an earlier run got so far.
  std::optional<Outcome> read_from_log();
  void add_to_log(const Outcome& outcome);

  void measure_unreduced();
  /// Fits those of the candidate's bins that no earlier one needed.
  void fit_new_bins(const Candidate& candidate);
  void measure_anew(std::span<Candidate> candidates, const std::function<void(double)>& progress);
  Teams teams_for(std::size_t tasks) const;
  Shard training_rows(const Communicator& team, const Table& table, int fold) const;
  WholeSplit merged_rows(const Communicator& team, const Candidate& candidate, int fold) const;
  Outcome run_trial(const Communicator& team, const WholeSplit& split, int fold) const;
  void set_quality(const Outcome& outcome, Candidate& candidate) const;

  Communicator comm_;
  Shard shard_;
  Table whole_;
  FeatureSets feature_sets_;
  ValidationOptions options_;
  Folds folds_;
  int folds_used_;
  FoldScorer scorer_;
  Outcome unreduced_;
  std::size_t place_in_log_ = 0;
  /// By their number, their scale and the column.
  std::map<std::tuple<int, Scale, std::size_t>, KeptFeature> bins_;
};

}  // namespace leanset
