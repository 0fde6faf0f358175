#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "leanset/classify/classifier.hpp"
#include "leanset/reduce/hdr.hpp"
#include "leanset/reduce/search.hpp"

namespace leanset {

using FeatureSets = std::map<FeatureSet, std::vector<std::size_t>>;

/// Measures reductions on rows that are set aside from the training data. All ranks make the same
/// calls and get the same results. The folds and the bins are made once, and candidates that differ
/// only in their thinning share their merged rows.
class Validation {
 public:
  Validation(const Communicator& comm, const Shard& distinct, FeatureSets feature_sets,
             ClassifierOptions classifier, std::uint64_t seed);

  int folds() const { return folds_; }
  /// The distinct rows that are validated on, over all folds.
  std::int64_t rows() const;

  Quality unreduced() const;
  /// Fills in each candidate's quality.
  void measure(std::span<Candidate> candidates, const std::function<void(double)>& progress);

 private:
  struct Fold {
    Table training;
    Table validation;
  };

  Fold raw_fold(int fold, std::span<const std::size_t> columns, const Communicator& team) const;
  Fold merged_fold(int fold, const Candidate& candidate, const Communicator& team) const;
  std::vector<Quality> run(std::size_t count, const auto& trial) const;

  Communicator comm_;
  const Shard& distinct_;
  Table whole_;
  FeatureSets feature_sets_;
  ClassifierOptions classifier_;
  std::uint64_t seed_;
  int folds_ = 1;
  /// The fold that validates on each row, or `folds_` and above for none.
  std::vector<std::uint8_t> fold_of_row_;
  std::map<std::pair<int, Scale>, std::vector<KeptFeature>> bins_;
};

}  // namespace leanset
