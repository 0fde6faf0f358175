#include "classify/operating_point.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

namespace leanset {
namespace {

struct NormalRow {
  double attack_score;
  Weight weight;
};

/// How much of the normal rows' weight may raise an alert.
Weight allowed_alerts(double fpr, Weight total) {
  // Rounding must not turn 7% of 100 rows into 6.
  return static_cast<Weight>(fpr * static_cast<double>(total) * (1 + 1e-12));
}

/// The rows must start with the highest scores, in falling order.
double threshold_at(std::span<const NormalRow> rows, Weight allowed) {
  for (const NormalRow& row : rows) {
    allowed -= row.weight;
    if (allowed < 0) return row.attack_score;
  }
  return std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

std::vector<OperatingPoint> operating_points(std::span<const ScoredRow> rows, const Table& table,
                                             std::span<const double> fprs) {
  if (fprs.empty()) return {};
  std::vector<NormalRow> normal;
  normal.reserve(rows.size());
  Weight total = 0;
  for (const ScoredRow& row : rows) {
    if (!table.is_normal(row.label)) continue;
    normal.push_back({row.attack_score, row.weight});
    total += row.weight;
  }
  // Each row weighs at least 1, so every threshold is among these.
  const Weight highest = allowed_alerts(std::ranges::max(fprs), total) + 1;
  const auto end = normal.begin() + std::min<Weight>(highest, std::ssize(normal));
  std::ranges::nth_element(normal, end, std::greater(), &NormalRow::attack_score);
  std::ranges::sort(normal.begin(), end, std::greater(), &NormalRow::attack_score);

  std::vector<OperatingPoint> points;
  points.reserve(fprs.size());
  for (const double fpr : fprs) {
    const double threshold = threshold_at(normal, allowed_alerts(fpr, total));
    std::vector<Weight> alerts(table.classes.size());
    for (const ScoredRow& row : rows) {
      if (row.attack_score > threshold) alerts[row.label] += row.weight;
    }
    points.push_back({fpr, threshold, std::move(alerts)});
  }
  return points;
}

OperatingPoint operating_point(const Table& test, std::span<const double> attack_scores,
                               double fpr) {
  std::vector<ScoredRow> rows(test.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row] = {attack_scores[row], test.labels[row], test.weight(row)};
  }
  return operating_points(rows, test, {&fpr, 1}).front();
}

}  // namespace leanset
