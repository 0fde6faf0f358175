#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "audit/votes.hpp"
#include "leanset/inspect.hpp"
#include "parallel/communicator.hpp"
#include "table/folds.hpp"
#include "table/split.hpp"

namespace leanset {

/// Cross-validates a learner on a whole table of distinct rows, and compares harder tests with
/// that. All ranks make each call together.
class CrossValidation {
 public:
  /// The table and the learner must outlive it.
  CrossValidation(const Communicator& comm, const Table& table, const Learner& learner,
                  std::uint64_t seed);

  int folds() const { return folds_.count(); }
  /// For each row. One that no fold tests has the same score for every class.
  std::span<const Votes> votes() const { return votes_.span(); }
  /// By class.
  const std::vector<double>& f_measure() const { return f_measure_; }

  // Each of these has no result if it has no row to test on, or no feature to learn from.

  /// On the same rows as the cross-validation, or as its first fold if the table is large.
  std::optional<HarderTest> without_features(std::span<const std::size_t> features) const;
  /// On a holdout of the shard that the table was made from, by order or by group.
  std::optional<HarderTest> split_by(Shard shard, const Column& column, SplitBy by) const;
  /// On the labelled rows of a whole, conforming table that have no copy in training.
  std::optional<HarderTest> on_test_rows(const Table& test) const;

 private:
  int compared_folds() const;
  HarderTest train_and_test(const Table& training, const Table& test) const;

  const Communicator& comm_;
  const Table& table_;
  const Learner& learner_;
  std::uint64_t seed_;
  Folds folds_;
  Array<Votes> votes_;
  std::vector<double> f_measure_;
  std::vector<double> compared_f_measure_;
};

}  // namespace leanset
