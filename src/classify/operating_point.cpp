#include "classify/operating_point.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace leanset {
namespace {

double threshold_at(std::span<const ScoredRow> rows, const Table& table, double fpr) {
  std::vector<ScoredRow> normal;
  Weight total = 0;
  for (const ScoredRow& row : rows) {
    if (!table.is_normal(row.label)) continue;
    normal.push_back(row);
    total += row.weight;
  }
  // Rounding must not turn 7% of 100 rows into 6.
  auto allowed = static_cast<Weight>(fpr * static_cast<double>(total) * (1 + 1e-12));
  // Each row weighs at least 1, so the threshold is among the first `allowed` + 1.
  const auto end = normal.begin() + std::min<Weight>(allowed + 1, std::ssize(normal));
  std::ranges::partial_sort(normal, end, std::greater(), &ScoredRow::attack_score);
  for (auto row = normal.begin(); row != end; ++row) {
    allowed -= row->weight;
    if (allowed < 0) return row->attack_score;
  }
  return std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

OperatingPoint operating_point(std::span<const ScoredRow> rows, const Table& table, double fpr) {
  OperatingPoint point{fpr, threshold_at(rows, table, fpr),
                       std::vector<Weight>(table.classes.size())};
  for (const ScoredRow& row : rows) {
    if (row.attack_score > point.threshold) point.alerts[row.label] += row.weight;
  }
  return point;
}

OperatingPoint operating_point(const Table& test, std::span<const double> attack_scores,
                               double fpr) {
  std::vector<ScoredRow> rows(test.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row] = {attack_scores[row], test.labels[row], test.weight(row)};
  }
  return operating_point(rows, test, fpr);
}

}  // namespace leanset
