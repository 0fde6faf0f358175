#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"
#include "table/counts.hpp"
#include "table/shard.hpp"

namespace leanset::leaks {

/// One rank's rows under the labels that the input gives, which may be finer than the classes.
struct LabelledRows {
  /// Its `classes` are those labels, and it has no weights.
  Table table;
  std::vector<ClassId> class_of_label;
  /// On all ranks.
  std::vector<std::int64_t> rows_of_label;
  /// As in the shard.
  std::size_t normal_classes = 0;
};

/// `label` is the categorical column that gives the classes. Without one, all rows have one label.
LabelledRows label_rows(const Communicator& comm, const Table& shard, const Column* label);

/// Some dozens of each label's rows, weighted to stand for all of them. They are chosen by their
/// positions in the input, so they are the same at any number of ranks.
Table sample_rows(const LabelledRows& rows, const Shard& shard);

/// These rows, with dictionaries of only their numbers.
Table take_rows_and_numbers(const Table& table, std::span<const Row> rows);

/// The values that a column's rows have.
struct ValueProfile {
  Weight rows = 0;
  /// A missing cell counts as a value.
  std::size_t values = 0;
  Weight commonest_rows = 0;
  Weight rarest_rows = INT64_MAX;
  /// The most labels that share a value.
  std::size_t most_labels = 0;
  /// In rising order, also of a categorical column if its words are numbers or truth values.
  std::vector<double> numbers;
  /// Of a numeric column.
  double median = NAN;
  /// Most of its words are protocols, services or states.
  bool has_traffic_words = false;

  bool is_whole() const;
  /// Whole numbers with few gaps.
  bool is_consecutive() const;
};

ValueProfile profile_values(const Column& column, const Counts& counts);

}  // namespace leanset::leaks
