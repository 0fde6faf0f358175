#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "io/coding/column_builder.hpp"
#include "io/planning/binding.hpp"
#include "io/planning/plan.hpp"
#include "io/text/rows.hpp"
#include "leanset/table.hpp"

namespace leanset::io {

/// One rank's rows, before the ranks have settled what the columns are.
struct RawTable {
  std::vector<ColumnBuilder> features;
  ColumnBuilder label;
  std::optional<ColumnBuilder> aside;
  /// Empty while every row counts once.
  std::vector<Weight> weights;
  std::size_t rows = 0;
  /// They are left out, unless the plan is for applying.
  std::int64_t unlabelled_rows = 0;

  explicit RawTable(const Plan& plan);
};

/// Adds one input's batches to a table.
class Coder {
 public:
  Coder(const Plan& plan, const Binding& binding, const Header& header, std::size_t expected_rows,
        RawTable& table);
  void add(Batch& batch);

 private:
  void add_labels(Batch& batch);
  void add_column(const Batch& batch, std::size_t column, ColumnBuilder& builder);
  void add_weights(const Batch& batch, std::size_t column);

  const Binding& binding_;
  const Header& header_;
  bool keeps_unlabelled_;
  RawTable& table_;
  ColumnBuilder::Scratch scratch_;
};

}  // namespace leanset::io
