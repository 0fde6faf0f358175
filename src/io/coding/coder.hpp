#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/batch.hpp"
#include "io/coding/binding.hpp"
#include "io/coding/column_builder.hpp"
#include "io/coding/time_builder.hpp"
#include "leanset/table.hpp"
#include "roles/added_columns.hpp"
#include "roles/plan.hpp"

namespace leanset::io {

/// One rank's rows, before the ranks have settled what the columns are.
struct RawTable {
  /// A table whose rows take their label from its path. That depends on all the other paths.
  struct LabelledFile {
    Names path;
    Code entry = missing_code;
    std::string label = {};
  };

  std::vector<ColumnBuilder> features;
  ColumnBuilder label;
  std::vector<ColumnBuilder> second_labels;
  std::vector<LabelledFile> labelled_files;
  std::optional<ColumnBuilder> metadata;
  /// One for each of the plan's times.
  std::vector<TimeBuilder> times;
  std::optional<ColumnBuilder> hosts;
  /// One for each row, up to the last that came from a file written by `pick`.
  std::vector<roles::Mark> marks;
  /// For each planned feature that a batch lacks, the first such batch.
  std::map<std::string, std::string> lacking;
  /// Empty while every row counts once.
  std::vector<Weight> weights;
  std::size_t rows = 0;
  std::int64_t unlabelled_rows = 0;
  std::int64_t untimed_rows = 0;
  bool keeps_unlabelled;

  RawTable(const Plan& plan, bool keep_unlabelled);
};

/// Adds the batches of one source's table to a raw table. It takes every row that is read, whether
/// for training, for testing or to be passed on.
class Coder {
 public:
  Coder(const Binding& binding, const Header& header, std::size_t expected_rows, RawTable& table);
  /// The batch is left with the rows that were kept.
  void add(ColumnBatch& batch);
  /// Whether a row has had a weight other than 1.
  bool has_weighed() const { return has_weighed_; }

 private:
  void drop_untimed_rows(ColumnBatch& batch);
  void add_labels(ColumnBatch& batch);
  /// Second labels are read only from a file whose label is read.
  std::optional<std::size_t> second_label(std::size_t index) const {
    return binding_.label ? binding_.second_labels[index] : std::nullopt;
  }
  void add_joined_times(const ColumnBatch& batch, std::size_t date, std::size_t time,
                        ColumnBuilder& builder);
  std::string trimmed_cell(const ColumnBatch& batch, std::size_t row, std::size_t column) const;
  void add_column(const ColumnBatch& batch, std::optional<std::size_t> column,
                  ColumnBuilder& builder);
  void add_marks(const ColumnBatch& batch);
  void add_weights(const ColumnBatch& batch, std::size_t column);

  const Binding& binding_;
  const Header& header_;
  RawTable& table_;
  bool has_weighed_ = false;
  ColumnBuilder::Scratch scratch_;
};

}  // namespace leanset::io
