// Tests one trial's model. The test rows lie class by class, so the confusion matrix is counted one
// row at a time, and only its cells that are not 0 are kept. A trial thus needs memory for its
// classes and its test rows, and never for the square of its classes.

#include "curve/test_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "base/assert.hpp"
#include "classify/evaluation.hpp"
#include "classify/operating_point.hpp"

namespace leanset {
namespace {

/// Long enough for a model to sort its queries, and short enough to stay in the cache.
constexpr std::size_t rows_predicted_together = 1 << 16;

/// The test rows from `first` to `end`, less the copies of them that are in `trained_on`.
void list_test_rows(const Table& test, const Sample& trained_on, Row first, Row end,
                    Sample& listed) {
  auto& [rows, copies] = listed;
  copies.assign(test.weights.begin() + first, test.weights.begin() + end);
  std::size_t at = std::ranges::lower_bound(trained_on.rows, first) - trained_on.rows.begin();
  for (; at < trained_on.rows.size() && trained_on.rows[at] < end; ++at) {
    copies[trained_on.rows[at] - first] -= trained_on.weights[at];
  }
  // Rows with no copy left are overwritten. A branch here would be mispredicted for half the rows.
  rows.resize(end - first);
  std::size_t kept = 0;
  for (Row row = first; row < end; ++row) {
    const Weight left = copies[row - first];
    rows[kept] = row;
    copies[kept] = left;
    kept += left > 0 ? 1 : 0;
  }
  rows.resize(kept);
  copies.resize(kept);
}

/// For each class, how many of its test rows one that is classified stands for.
std::vector<std::size_t> block_lengths(const Pool& pool, const Draw& draw, Weight enough_rows) {
  const Weight enough = std::max<Weight>(enough_rows, std::ssize(draw.sample.rows));
  std::vector<std::size_t> lengths(pool.units_by_class.size());
  for (std::size_t label = 0; label < lengths.size(); ++label) {
    const Weight left = pool.units_by_class[label] - draw.units_by_class[label];
    lengths[label] = std::max<Weight>(left / enough, 1);
  }
  return lengths;
}

/// Keeps one random row of each block of a class's rows, and gives it the block's weight. So each
/// count is unbiased, and a class's total is exact. Every row must weigh 1.
void sample_blocks(const Table& test, std::span<const std::size_t> lengths, Random& random,
                   Sample& listed) {
  auto& [rows, weights] = listed;
  std::size_t kept = 0;
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    const ClassId label = test.labels[rows[first]];
    end = std::min(first + lengths[label], rows.size());
    while (test.labels[rows[end - 1]] != label) --end;
    rows[kept] = rows[first + random.below(end - first)];
    weights[kept++] = static_cast<Weight>(end - first);
  }
  rows.resize(kept);
  weights.resize(kept);
}

/// Weights the test rows of a sampled pool up to the rows that they stand for. A row counts in
/// inverse proportion to its probability of being tested (Horvitz and Thompson, 1952), and each
/// class is scaled to its true total. Running sums are rounded, so the weights are whole numbers.
class PopulationWeights {
 public:
  PopulationWeights(const Pool& pool, const Population& population, const Sample& trained_on,
                    Weight units_drawn)
      : test_(pool.test()),
        inclusion_(pool.fixed_test ? Array<float>() : population.inclusion),
        share_drawn_(static_cast<double>(units_drawn) / static_cast<double>(rows_available(pool))),
        scales_(test_.classes.size()),
        sums_(test_.classes.size()) {
    std::vector<double> tested(test_.classes.size());
    for (Row row = 0, at = 0; row < test_.rows(); ++row) {
      const bool is_drawn = at < trained_on.rows.size() && trained_on.rows[at] == row;
      const Weight copies = test_.weights[row] - (is_drawn ? trained_on.weights[at++] : 0);
      tested[test_.labels[row]] += unscaled(row, copies);
    }
    const std::vector<Weight> trained = class_weights(test_, trained_on);
    for (std::size_t label = 0; label < tested.size(); ++label) {
      if (tested[label] == 0) continue;
      scales_[label] =
          static_cast<double>(population.test_weights[label] - trained[label]) / tested[label];
    }
  }

  void apply(Sample& tested) {
    for (std::size_t at = 0; at < tested.rows.size(); ++at) {
      const ClassId label = test_.labels[tested.rows[at]];
      const Weight before = std::llround(sums_[label]);
      sums_[label] += scales_[label] * unscaled(tested.rows[at], tested.weights[at]);
      tested.weights[at] = std::llround(sums_[label]) - before;
    }
  }

 private:
  double unscaled(Row row, Weight copies) const {
    if (inclusion_.empty()) return static_cast<double>(copies);
    // A draw of nearly the whole pool leaves a few rows by chance, and they must not weigh too
    // much.
    constexpr double least_share_left = 0.01;
    const double inclusion = inclusion_[row];
    return static_cast<double>(copies) /
           std::max(inclusion - share_drawn_, least_share_left * inclusion);
  }

  const Table& test_;
  /// Empty for fixed test rows, since those of a class are all equally likely.
  Array<float> inclusion_;
  double share_drawn_;
  std::vector<double> scales_;
  std::vector<double> sums_;
};

/// Counts test rows, which must come in rising order of their class.
class ConfusionCounter {
 public:
  ConfusionCounter(const Pool& pool, const Sample& drawn)
      : pool_(pool), is_novel_(pool.table.rows() + 1, 1), matrix_row_(pool.test().classes.size()) {
    for (const Row row : drawn.rows) is_novel_[pool.first_duplicates[row]] = 0;
  }

  bool is_novel(Row test_row) const { return is_novel_[pool_.test_first_duplicates[test_row]]; }

  void count(const Sample& tested, std::span<const ClassId> predicted) {
    const auto label_of = [&](Row row) { return pool_.test().labels[row]; };
    for (std::size_t first = 0, end = 0; first < tested.rows.size(); first = end) {
      const ClassId actual = label_of(tested.rows[first]);
      LEANSET_ASSERT(actual >= actual_);
      if (actual != actual_) finish_matrix_row();
      actual_ = actual;
      end = std::ranges::upper_bound(tested.rows, actual, {}, label_of) - tested.rows.begin();
      count_one_class(tested, predicted, first, end);
    }
  }

  TestCounts finish() {
    finish_matrix_row();
    return std::move(counts_);
  }

 private:
  struct Counts {
    Weight all = 0;
    Weight novel = 0;

    void add(const Counts& more) {
      all += more.all;
      novel += more.novel;
    }
  };

  void count_one_class(const Sample& tested, std::span<const ClassId> predicted, std::size_t first,
                       std::size_t end) {
    // Most rows are right, and a sum in registers is faster than one in memory.
    Counts right;
    for (std::size_t at = first; at < end; ++at) {
      const Weight copies = tested.weights[at];
      const Counts counts{copies, copies * is_novel(tested.rows[at])};
      if (predicted[at] == actual_) [[likely]] {
        right.add(counts);
      } else {
        matrix_row_[predicted[at]].add(counts);
      }
    }
    matrix_row_[actual_].add(right);
  }

  void finish_matrix_row() {
    for (std::uint32_t predicted = 0; predicted < matrix_row_.size(); ++predicted) {
      const Counts counts = std::exchange(matrix_row_[predicted], {});
      if (counts.all > 0) counts_.all.push_back({actual_, predicted, counts.all});
      if (counts.novel > 0) counts_.novel.push_back({actual_, predicted, counts.novel});
    }
  }

  const Pool& pool_;
  /// By a row's first duplicate in the pool. The last entry is for test rows that have none.
  std::vector<std::uint8_t> is_novel_;
  ClassId actual_ = 0;
  /// The counts of the class `actual_`, by predicted class.
  std::vector<Counts> matrix_row_;
  TestCounts counts_;
};

}  // namespace

TestCounts test_model(const Predictor& predictor, const Pool& pool, const Draw& draw,
                      const TestOptions& options) {
  const Table& test = pool.test();
  LEANSET_ASSERT(test.weights.size() == test.rows());
  const Sample none;
  const Sample& trained_on = pool.fixed_test ? none : draw.sample;
  const AttackScores scores = options.fprs.empty() ? AttackScores::skipped : AttackScores::wanted;
  const std::vector<std::size_t> lengths = block_lengths(pool, draw, options.enough_rows);
  const bool samples_blocks =
      pool.duplicates == Duplicates::once && !pool.fixed_test && std::ranges::max(lengths) > 1;
  Random random(options.seed);
  ConfusionCounter counter(pool, draw.sample);
  std::optional<PopulationWeights> population_weights;
  if (pool.population) {
    population_weights.emplace(pool, *pool.population, trained_on,
                               std::reduce(draw.units_by_class.begin(), draw.units_by_class.end()));
  }
  std::vector<ScoredRow> scored;
  if (scores == AttackScores::wanted) scored.reserve(test.rows());
  Sample tested;
  for (std::size_t first = 0; first < test.rows(); first += rows_predicted_together) {
    const std::size_t end = std::min(first + rows_predicted_together, test.rows());
    list_test_rows(test, trained_on, first, end, tested);
    if (!pool.next_duplicates.empty()) {
      std::erase_if(tested.rows, [&](Row row) { return !counter.is_novel(row); });
      tested.weights.resize(tested.rows.size());
    }
    if (samples_blocks) sample_blocks(test, lengths, random, tested);
    if (population_weights) population_weights->apply(tested);
    const Predictions predictions =
        predict_rows(predictor, tested.rows, scores, test.normal_classes());
    counter.count(tested, predictions.classes);
    for (std::size_t at = 0; at < predictions.attack_scores.size(); ++at) {
      scored.push_back(
          {predictions.attack_scores[at], test.labels[tested.rows[at]], tested.weights[at]});
    }
  }
  TestCounts counts = counter.finish();
  for (const OperatingPoint& point : operating_points(scored, test, options.fprs)) {
    counts.alerts.insert(counts.alerts.end(), point.alerts.begin(), point.alerts.end());
  }
  return counts;
}

}  // namespace leanset
