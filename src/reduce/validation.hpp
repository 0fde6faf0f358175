#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "leanset/learner.hpp"
#include "reduce/folds.hpp"
#include "reduce/search.hpp"

namespace leanset {

using FeatureSets = std::map<FeatureSet, std::vector<std::size_t>>;

/// Measures reductions on rows that are set aside from the training data. All ranks make the same
/// calls and get the same results. The folds and the bins are made once, and candidates that differ
/// only in their thinning share their merged rows.
class Validation {
 public:
  /// Measures the unreduced rows. `distinct` must outlive it. Up to `most_cells_alone` each rank
  /// takes trials of its own, with its own copy of their rows. Above it the ranks share each trial,
  /// and a node holds one copy.
  Validation(const Communicator& comm, const Shard& distinct, FeatureSets feature_sets,
             LearnerPtr learner, std::uint64_t seed, std::size_t most_cells_alone = 20'000'000);

  int folds() const { return folds_.count(); }
  /// The distinct rows that are validated on, over all folds.
  std::int64_t rows() const;
  Quality unreduced() const { return quality_of(unreduced_); }

  /// Fills in each candidate's quality.
  void measure(std::span<Candidate> candidates, const std::function<void(double)>& progress);

 private:
  /// The rows of one trial, whole on every rank of the team.
  struct Trial {
    Table training;
    Table validation;
  };
  /// Summed over the folds.
  struct Outcome {
    std::int64_t training_rows = 0;
    Folds::Tally tally;
  };

  Shard training_rows(const Table& table, int fold) const;
  Trial merged_rows(const Candidate& candidate, int fold) const;
  std::vector<Outcome> run(std::size_t count,
                           const std::function<Trial(std::size_t item, int fold)>& prepare) const;
  Quality quality_of(const Outcome& outcome) const;

  Communicator comm_;
  const Shard& distinct_;
  Table whole_;
  /// The ranks that work on one trial: this one alone, or all.
  Communicator team_;
  FeatureSets feature_sets_;
  LearnerPtr learner_;
  std::uint64_t seed_;
  Folds folds_;
  Outcome unreduced_;
  std::map<std::pair<int, Scale>, std::vector<KeptFeature>> bins_;
};

}  // namespace leanset
