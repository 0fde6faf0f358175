// A classifier two-sample test. As many rows are drawn from each table, with their copies, and are
// labelled by the table that they came from. A model learns from half of them. If both tables are
// draws from the same traffic, its area under the ROC curve on the other half is 1/2, with the
// variance of the Mann-Whitney statistic.
//
// A numeric feature's distance is the Kolmogorov-Smirnov statistic. For a categorical feature, the
// first half finds the categories that have become commoner, and the second half measures by how
// much. So a feature with many rare categories does not seem to move.

#include "audit/drift.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "base/random.hpp"
#include "classify/evaluation.hpp"
#include "table/split.hpp"

namespace leanset {
namespace {

constexpr Weight most_drift_rows = 20'000;
/// The chance that each of the two tests finds drift in two samples of the same traffic.
constexpr double false_alarm_rate = 0.001;
/// The normal quantile of that rate.
constexpr double false_alarm_deviations = 3.09;
/// Large samples prove differences that are too small to matter.
constexpr double least_drift = 0.05;

Weight total_weight(const Table& table) {
  return table.weights.empty() ? std::ssize(table.labels)
                               : std::reduce(table.weights.begin(), table.weights.end());
}

/// In random order, and each as often as it was drawn.
std::vector<Row> draw_rows(Table table, Weight count, Random random) {
  table.classes = {""};
  table.labels = std::vector<ClassId>(table.rows());
  const Sample sample = stratified_sample(table, count, random.bits());
  std::vector<Row> rows;
  for (std::size_t at = 0; at < sample.rows.size(); ++at) {
    rows.insert(rows.end(), sample.weights[at], sample.rows[at]);
  }
  random.shuffle(rows);
  return rows;
}

/// A row of the training table, then one of the test table, and so on.
Table interleave_samples(const Table& training, const Table& test, Weight count,
                         std::uint64_t seed) {
  const std::vector<Row> drawn[] = {draw_rows(training, count, Random(seed, 0)),
                                    draw_rows(test, count, Random(seed, 1))};
  const std::size_t rows = 2 * count;
  Table both{.classes = {"training", "test"}, .has_normal_class = true};
  std::vector<ClassId> sides(rows);
  for (std::size_t row = 0; row < rows; ++row) sides[row] = row % 2;
  both.labels = std::move(sides);
  for (std::size_t feature = 0; feature < test.features.size(); ++feature) {
    const Column* const columns[] = {&training.features[feature], &test.features[feature]};
    const auto code_of = [&](std::size_t row) {
      return columns[row % 2]->codes[drawn[row % 2][row / 2]];
    };
    Column column = *columns[1];
    if (column.is_numeric()) {
      std::vector<double> cells(rows);
      for (std::size_t row = 0; row < rows; ++row)
        cells[row] = columns[row % 2]->numbers[code_of(row)];
      column = numeric_column(column.name, cells);
    } else {
      column.codes = Codes::make(column.words.size(), rows, code_of);
    }
    both.features.push_back(std::move(column));
  }
  return both;
}

/// The share of the pairs, of a training row and a test row, in which the test row scores higher.
/// A tie counts half.
double area_under_curve(std::span<const double> scores) {
  std::vector<double> of_training;
  for (std::size_t row = 0; row < scores.size(); row += 2) of_training.push_back(scores[row]);
  std::ranges::sort(of_training);
  std::int64_t halves = 0;
  for (std::size_t row = 1; row < scores.size(); row += 2) {
    const auto [first, end] = std::ranges::equal_range(of_training, scores[row]);
    halves += (first - of_training.begin()) + (end - of_training.begin());
  }
  const auto count = static_cast<double>(of_training.size());
  return static_cast<double>(halves) / (2 * count * count);
}

/// For each code, its test rows less its training rows, among the rows from `first` to `end`.
std::vector<std::int64_t> count_gains(const Column& column, std::size_t first, std::size_t end) {
  std::vector<std::int64_t> gains(column.dictionary_size());
  for (std::size_t row = first; row < end; ++row) gains[column.codes[row]] += row % 2 == 1 ? 1 : -1;
  return gains;
}

FeatureDrift measure_feature(const Column& column, std::size_t half, std::size_t features) {
  const std::size_t first = column.is_numeric() ? 0 : half;
  const std::vector<std::int64_t> gains = count_gains(column, first, column.codes.size());
  std::int64_t gap = 0;
  if (column.is_numeric()) {
    for (std::int64_t sum = 0; const std::int64_t gain : gains) {
      gap = std::max(gap, std::abs(sum += gain));
    }
  } else {
    const std::vector<std::int64_t> earlier = count_gains(column, 0, half);
    for (std::size_t code = 0; code < gains.size(); ++code) {
      gap += earlier[code] > 0 ? gains[code] : earlier[code] < 0 ? -gains[code] : 0;
    }
    gap = std::max<std::int64_t>(gap / 2, 0);
  }
  const double rows = static_cast<double>(column.codes.size() - first) / 2;
  const double distance = static_cast<double>(gap) / rows;
  // The statistic's critical value, with Bonferroni's correction for the number of features.
  const double by_chance =
      std::sqrt(std::log(2 * static_cast<double>(features) / false_alarm_rate) / rows);
  return {column.name, distance, distance > std::max(by_chance, least_drift)};
}

}  // namespace

std::optional<Drift> measure_drift(const Communicator& comm, const Table& training,
                                   const Table& test, const Learner& learner, std::uint64_t seed) {
  const Weight count = std::min({total_weight(training), total_weight(test), most_drift_rows});
  if (count < fewest_test_rows) return std::nullopt;
  const Table both = interleave_samples(training, test, count, seed);
  const std::vector<Row> rows = all_rows(both).rows;
  const std::size_t half = 2 * (count / 2);
  const Predictions predictions = train_and_predict(
      comm, take_rows(both, std::span(rows).first(half)),
      take_rows(both, std::span(rows).subspan(half)), learner, seed, AttackScores::wanted);

  Drift drift{.rows = count, .auc = area_under_curve(predictions.attack_scores)};
  const double tested = static_cast<double>(rows.size() - half) / 2;
  const double deviation = std::sqrt((2 * tested + 1) / 12) / tested;
  drift.is_found = drift.auc - 0.5 > std::max(false_alarm_deviations * deviation, least_drift);
  for (const Column& column : both.features) {
    drift.features.push_back(measure_feature(column, half, both.features.size()));
    drift.is_found |= drift.features.back().has_moved;
  }
  std::ranges::stable_sort(drift.features, std::greater(), &FeatureDrift::distance);
  return drift;
}

}  // namespace leanset
