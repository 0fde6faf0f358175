#include "reduce/fold_scores.hpp"

#include <cmath>
#include <numeric>

namespace leanset {

FoldScorer::FoldScorer(const Table& table, const Folds& folds, int count)
    : normal_classes_(table.normal_classes()),
      tested_rows_(table.classes.size()),
      rows_by_fold_(count) {
  std::vector<Weight> tested(table.classes.size());
  for (int fold = 0; fold < count; ++fold) {
    for (const Row row : folds.test_rows(fold)) {
      const auto block = static_cast<std::uint8_t>(folds.unit_of(row) % jackknife_blocks);
      rows_by_fold_[fold].push_back({table.labels[row], block, table.weight(row)});
      tested[table.labels[row]] += table.weight(row);
      ++tested_rows_[table.labels[row]];
    }
  }
  // The whole table weighs 2^60, which leaves room for rounding up and for the sum of two counts.
  const std::vector<Weight> totals = class_weights(table);
  const double unit = 0x1p60 / std::reduce(totals.begin(), totals.end());
  for (std::vector<TestRow>& rows : rows_by_fold_) {
    for (TestRow& row : rows) {
      const double class_weight = unit * totals[row.actual] / tested[row.actual];
      row.weight = std::llround(std::ceil(class_weight * row.weight));
    }
  }
  for (std::size_t label = 0; label < totals.size(); ++label) {
    if (totals[label] > 0 && tested[label] == 0) untested_classes_.push_back(label);
  }
}

}  // namespace leanset
