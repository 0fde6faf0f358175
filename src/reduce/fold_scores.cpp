#include "reduce/fold_scores.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/assert.hpp"

namespace leanset {
namespace {

/// Units go to the folds in turn, so a number coprime to theirs spreads each fold over all blocks.
constexpr std::size_t jackknife_blocks = 21;

enum Counted : std::size_t { actual_rows, predicted_rows, hits, kinds };

struct Headline {
  double accuracy;
  double macro_f;
};

Headline scores_without(const ClassTally& tally, std::optional<std::size_t> left_out) {
  double all_hits = 0;
  double all_rows = 0;
  double f_measures = 0;
  double classes = 0;
  for (std::size_t label = 0; label < tally.shape[1]; ++label) {
    std::array<std::int64_t, kinds> sums{};
    for (std::size_t block = 0; block < jackknife_blocks; ++block) {
      if (block == left_out) continue;
      for (std::size_t kind = 0; kind < kinds; ++kind) sums[kind] += tally(block, label, kind);
    }
    if (sums[actual_rows] == 0) continue;
    all_hits += sums[hits];
    all_rows += sums[actual_rows];
    f_measures += 2.0 * sums[hits] / (sums[actual_rows] + sums[predicted_rows]);
    ++classes;
  }
  LEANSET_ASSERT(classes > 0);
  return {all_hits / all_rows, f_measures / classes};
}

double jackknife_error(std::span<const double> estimates) {
  const double count = estimates.size();
  const double mean = std::accumulate(estimates.begin(), estimates.end(), 0.0) / count;
  double squares = 0;
  for (const double estimate : estimates) squares += (estimate - mean) * (estimate - mean);
  return std::sqrt(squares * (count - 1) / count);
}

}  // namespace

FoldScorer::FoldScorer(const Table& table, const Folds& folds, int count)
    : classes_(table.classes.size()), rows_by_fold_(count) {
  std::vector<Weight> tested(classes_);
  for (int fold = 0; fold < count; ++fold) {
    for (const Row row : folds.test_rows(fold)) {
      const auto block = static_cast<std::uint8_t>(folds.unit_of(row) % jackknife_blocks);
      rows_by_fold_[fold].push_back({table.labels[row], block, table.weight(row)});
      tested[table.labels[row]] += table.weight(row);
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
  for (std::size_t label = 0; label < classes_; ++label) {
    if (totals[label] > 0 && tested[label] == 0) untested_classes_.push_back(label);
  }
}

ClassTally FoldScorer::tally(int fold, std::span<const ClassId> predicted) const {
  const std::vector<TestRow>& rows = rows_by_fold_[fold];
  LEANSET_ASSERT(predicted.size() == rows.size());
  ClassTally tally({jackknife_blocks, classes_, kinds});
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto [actual, block, weight] = rows[at];
    tally(block, actual, actual_rows) += weight;
    tally(block, predicted[at], predicted_rows) += weight;
    if (predicted[at] == actual) tally(block, actual, hits) += weight;
  }
  return tally;
}

Quality quality_against(const ClassTally& tally, const ClassTally& reference) {
  std::array<double, jackknife_blocks> accuracy_gaps{};
  std::array<double, jackknife_blocks> macro_f_gaps{};
  for (std::size_t block = 0; block < jackknife_blocks; ++block) {
    const Headline own = scores_without(tally, block);
    const Headline theirs = scores_without(reference, block);
    accuracy_gaps[block] = own.accuracy - theirs.accuracy;
    macro_f_gaps[block] = own.macro_f - theirs.macro_f;
  }
  const Headline scores = scores_without(tally, std::nullopt);
  return {.accuracy = scores.accuracy,
          .macro_f = scores.macro_f,
          .accuracy_error = jackknife_error(accuracy_gaps),
          .macro_f_error = jackknife_error(macro_f_gaps)};
}

}  // namespace leanset
