#pragma once

#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "leanset/curve.hpp"
#include "parallel/communicator.hpp"
#include "table/shard.hpp"

namespace leanset {

/// The data that a pool is a random sample of.
struct Population {
  /// The most sampling units that a trial may draw.
  std::int64_t limit = 0;
  /// Of the training rows.
  std::vector<Weight> units_by_class;
  /// [class]: the weight of all the rows that `Pool::test()` stands for.
  std::vector<Weight> test_weights;
  /// For each row of `Pool::table`, the probability that one of its units had of being sampled.
  Array<float> inclusion;
};

/// The rows that a curve's trials draw from and test on, held once on each host. Both tables lie
/// class by class.
///
/// A sample is drawn in *sampling units*. If identical rows count once, each distinct row is one
/// unit and weighs 1. Otherwise there is a unit for each row of the input: identical rows are
/// stored and classified once, as one row with several units, but if the input has weights, its
/// rows are not merged, and a unit brings all the weight of its row.
struct Pool {
  Duplicates duplicates = Duplicates::keep;
  Table table;
  bool has_weighted_rows = false;
  /// The row of each sampling unit, in rising order.
  Array<Row> units;
  std::vector<Weight> units_by_class;

  /// Without it, a trial is tested on whatever it did not draw.
  std::optional<Table> fixed_test;
  /// For each row of `table` and of `test()`, the first row of `table` with the same features, or
  /// `table.rows()` if there is none.
  Array<Row> first_duplicates;
  Array<Row> test_first_duplicates;
  /// For each row, the next one with its features and another class, or `table.rows()`. Empty
  /// unless there are such rows and a draw must keep them together.
  Array<Row> next_duplicates;
  /// These two are as Protocol's.
  Weight test_rows_left_out = 0;
  std::vector<Weight> test_rows_as_read;
  /// There is none if the pool has all the training rows and all the test rows.
  std::optional<Population> population;

  const Table& test() const { return fixed_test ? *fixed_test : table; }
  /// [class]: the sampling units of all the training rows, in the pool or not.
  const std::vector<Weight>& available() const {
    return population ? population->units_by_class : units_by_class;
  }
  bool samples_training() const { return available() != units_by_class; }
  /// The most sampling units that a trial can draw.
  std::int64_t largest_draw() const {
    return population && samples_training() ? population->limit : std::ssize(units);
  }
};

/// If identical rows count once, the test rows lose those whose features a training row has, which
/// may be all of them.
Pool make_pool(const Communicator& comm, Shard training, std::optional<Shard> test,
               Duplicates duplicates);

/// The sampling units of all the training rows.
inline std::int64_t rows_available(const Pool& pool) {
  return std::reduce(pool.available().begin(), pool.available().end());
}

/// It differs whenever the rows, the classes or the features do.
std::uint64_t fingerprint(const Pool& pool);

}  // namespace leanset
