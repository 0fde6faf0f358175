#include "classify/metrics.hpp"

#include <cmath>
#include <utility>

namespace leanset {
namespace {

std::size_t side_of(std::size_t cells) {
  return std::lround(std::sqrt(static_cast<double>(cells)));
}

double ratio(double part, double whole) {
  return whole > 0 ? part / whole : NAN;
}

void append_means(std::vector<double>& values, std::span<const double> tested, double accuracy) {
  double weighted = 0;
  double rows = 0;
  double plain = 0;
  double classes = 0;
  for (std::size_t label = 0; label < tested.size(); ++label) {
    if (tested[label] == 0) continue;
    weighted += values[label] * tested[label];
    rows += tested[label];
    plain += values[label];
    ++classes;
  }
  values.insert(values.end(), {ratio(weighted, rows), ratio(plain, classes), accuracy});
}

}  // namespace

std::vector<std::string> series_names(const std::vector<std::string>& classes) {
  std::vector<std::string> names = classes;
  names.insert(names.end(), {"weighted", "macro", "micro"});
  return names;
}

std::vector<Weight> to_dense(const SparseConfusion& confusion, std::size_t classes) {
  std::vector<Weight> cells(classes * classes);
  for (const ConfusionCell& cell : confusion)
    cells[cell.actual * classes + cell.predicted] = cell.rows;
  return cells;
}

SparseConfusion to_sparse(std::span<const Weight> confusion) {
  const std::size_t classes = side_of(confusion.size());
  std::vector<ConfusionCell> cells;
  for (std::uint32_t actual = 0; actual < classes; ++actual) {
    for (std::uint32_t predicted = 0; predicted < classes; ++predicted) {
      const Weight rows = confusion[actual * classes + predicted];
      if (rows != 0) cells.push_back({actual, predicted, rows});
    }
  }
  return {std::move(cells)};
}

std::vector<Weight> tested_rows(const SparseConfusion& confusion, std::size_t classes) {
  std::vector<Weight> tested(classes);
  for (const ConfusionCell& cell : confusion) tested[cell.actual] += cell.rows;
  return tested;
}

Scores score(std::span<const Weight> confusion) {
  return score(to_sparse(confusion), std::vector(side_of(confusion.size()), 1.0));
}

Scores score(const SparseConfusion& confusion, std::span<const double> row_weights) {
  const std::size_t classes = row_weights.size();
  std::vector<double> tested(classes);
  std::vector<double> predicted(classes);
  std::vector<double> diagonal(classes);
  for (const ConfusionCell& cell : confusion) {
    const double rows = static_cast<double>(cell.rows) * row_weights[cell.actual];
    tested[cell.actual] += rows;
    predicted[cell.predicted] += rows;
    if (cell.actual == cell.predicted) diagonal[cell.actual] = rows;
  }
  Scores scores;
  double all_right = 0;
  double all_tested = 0;
  for (std::size_t label = 0; label < classes; ++label) {
    const double right = tested[label] > 0 ? diagonal[label] : NAN;
    // A class that is tested but never predicted scores 0, as in Weka and scikit-learn.
    scores.precision.push_back(predicted[label] > 0 ? right / predicted[label] : right);
    scores.recall.push_back(right / tested[label]);
    scores.f_measure.push_back(2 * right / (tested[label] + predicted[label]));
    all_right += diagonal[label];
    all_tested += tested[label];
  }
  for (auto* values : {&scores.precision, &scores.recall, &scores.f_measure}) {
    append_means(*values, tested, ratio(all_right, all_tested));
  }
  return scores;
}

ByClassPair confusion_shares(std::span<const SparseConfusion> matrices, std::size_t classes) {
  ByClassPair shares;
  for (const SparseConfusion& matrix : matrices) {
    for (const auto& [actual, predicted, rows] : matrix) {
      shares[{actual, predicted}] += static_cast<double>(rows);
    }
  }
  std::vector<double> tested(classes);
  for (const auto& [pair, rows] : shares) tested[pair[0]] += rows;
  for (auto& [pair, share] : shares) share /= tested[pair[0]];
  return shares;
}

Detection score_detection(std::span<const Weight> confusion, std::size_t normal_classes) {
  if (normal_classes == 0) return {NAN, NAN, NAN};
  const std::size_t classes = side_of(confusion.size());
  double passed = 0;
  double false_alarms = 0;
  double missed = 0;
  double caught = 0;
  for (std::size_t cell = 0; cell < confusion.size(); ++cell) {
    const bool attack = cell / classes >= normal_classes;
    const bool alarm = cell % classes >= normal_classes;
    (attack ? (alarm ? caught : missed) : (alarm ? false_alarms : passed)) += confusion[cell];
  }
  return {.accuracy = ratio(passed + caught, passed + false_alarms + missed + caught),
          .recall = ratio(caught, caught + missed),
          .false_positive_rate = ratio(false_alarms, false_alarms + passed)};
}

}  // namespace leanset
