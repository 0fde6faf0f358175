#include "reduce/promise.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/assert.hpp"

namespace leanset {
namespace {

// Each limit, as a multiple of that on accuracy and macro-F1.
constexpr double class_f_limit = 4;
constexpr double recall_limit = 2;
constexpr double least_fpr_limit = 0.2;
/// The false positive rate may also rise by this multiple, times the rate itself.
constexpr double relative_fpr_limit = 40;

enum Counted : std::size_t { actual_rows, predicted_rows, hits, alarms, kinds };

/// A value in each resample of the blocks, and last in all of them.
using Replicates = std::array<double, jackknife_blocks + 1>;

/// A half sample leaves out the blocks of this mask, rotated. Any two blocks are left out together
/// by four or five of the rotations, which is as even as can be.
constexpr std::uint32_t half_mask = 0b100100101000111111;

bool is_left_out_of_half(std::size_t block, std::size_t replicate) {
  return replicate < jackknife_blocks &&
         (half_mask >> (block + replicate) % jackknife_blocks & 1) != 0;
}

/// Of a weight in each block.
std::vector<Weight> sums_in_halves(std::span<const Weight> by_block) {
  std::vector<Weight> sums(jackknife_blocks + 1);
  for (std::size_t replicate = 0; replicate < sums.size(); ++replicate) {
    for (std::size_t block = 0; block < jackknife_blocks; ++block) {
      if (!is_left_out_of_half(block, replicate)) sums[replicate] += by_block[block];
    }
  }
  return sums;
}

/// For each half sample, the score above which at most `fpr` of its normal rows lie. It is the
/// threshold of `operating_point`, found for all of them from one heap.
Replicates thresholds_at(std::span<const TestRow> rows, std::span<const double> scores,
                         std::size_t normal_classes, double fpr) {
  std::vector<std::pair<double, const TestRow*>> normal;
  std::array<Weight, jackknife_blocks> by_block{};
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (rows[at].actual >= normal_classes) continue;
    normal.emplace_back(scores[at], &rows[at]);
    by_block[rows[at].block] += rows[at].weight;
  }
  const std::vector<Weight> totals = sums_in_halves(by_block);
  std::ranges::make_heap(normal);
  // The highest rows are moved to the back, as far as a replicate needs them.
  auto heap_end = normal.end();
  Replicates thresholds;
  thresholds.fill(std::numeric_limits<double>::infinity());
  for (std::size_t half = 0; half < thresholds.size(); ++half) {
    auto allowed = static_cast<Weight>(fpr * static_cast<double>(totals[half]) * (1 + 1e-12));
    for (auto next = normal.end(); next != normal.begin() && allowed >= 0; --next) {
      if (next == heap_end) std::pop_heap(normal.begin(), heap_end--);
      const auto [score, row] = *(next - 1);
      if (!is_left_out_of_half(row->block, half)) allowed -= row->weight;
      if (allowed < 0) thresholds[half] = score;
    }
  }
  return thresholds;
}

std::vector<Weight> count_alerts(std::span<const TestRow> rows, std::span<const double> scores,
                                 std::size_t normal_classes, double fpr) {
  const Replicates thresholds = thresholds_at(rows, scores, normal_classes, fpr);
  Grid<Weight> by_block({jackknife_blocks, thresholds.size()});
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto [actual, block, weight] = rows[at];
    if (actual < normal_classes) continue;
    const std::span<Weight> own = by_block.slice(block);
    for (std::size_t half = 0; half < own.size(); ++half) {
      if (scores[at] > thresholds[half]) own[half] += weight;
    }
  }
  std::vector<Weight> alerts(thresholds.size());
  for (std::size_t half = 0; half < alerts.size(); ++half) {
    for (std::size_t block = 0; block < jackknife_blocks; ++block) {
      if (!is_left_out_of_half(block, half)) alerts[half] += by_block(block, half);
    }
  }
  return alerts;
}

/// Each replicate lacks one block.
Replicates count_of(const Tally& tally, std::size_t label, Counted kind) {
  Weight total = 0;
  for (std::size_t block = 0; block < jackknife_blocks; ++block) {
    total += tally.counts(block, label, kind);
  }
  Replicates counts;
  counts.back() = total;
  for (std::size_t block = 0; block < jackknife_blocks; ++block) {
    counts[block] = total - tally.counts(block, label, kind);
  }
  return counts;
}

void add_to(Replicates& sums, const Replicates& values, double factor = 1) {
  for (std::size_t at = 0; at < sums.size(); ++at) sums[at] += factor * values[at];
}

/// A replicate that has none of `rows` shows nothing, and takes the value of the whole.
Replicates ratio(const Replicates& above, const Replicates& below, const Replicates& rows) {
  Replicates ratios;
  for (std::size_t at = 0; at < ratios.size(); ++at) {
    ratios[at] = rows[at] > 0 ? above[at] / below[at] : above.back() / below.back();
  }
  return ratios;
}

Replicates recall_in_halves(const Tally& tally, std::size_t normal_classes) {
  std::array<Weight, jackknife_blocks> by_block{};
  for (std::size_t block = 0; block < jackknife_blocks; ++block) {
    for (std::size_t label = normal_classes; label < tally.counts.shape[1]; ++label) {
      by_block[block] += tally.counts(block, label, actual_rows);
    }
  }
  Replicates attacks;
  Replicates alerts;
  std::ranges::copy(sums_in_halves(by_block), attacks.begin());
  std::ranges::copy(tally.alerts, alerts.begin());
  return ratio(alerts, attacks, attacks);
}

struct Estimate {
  Criterion criterion;
  Replicates values;
  /// About how far one row moves it.
  double step;
  std::size_t label = 0;
};

/// In the order of `Criterion`.
std::vector<Estimate> estimates_of(const Tally& tally, std::span<const std::int64_t> draws,
                                   std::size_t normal_classes) {
  const double all_draws = std::reduce(draws.begin(), draws.end());
  const double classes = std::ranges::count_if(draws, [](std::int64_t n) { return n > 0; });
  Estimate macro_f{Criterion::macro_f, {}, 0};
  std::vector<Estimate> estimates;
  Replicates all_hits{};
  Replicates all_rows{};
  for (std::size_t label = 0; label < draws.size(); ++label) {
    if (draws[label] == 0) continue;
    const Replicates actual = count_of(tally, label, actual_rows);
    const Replicates right = count_of(tally, label, hits);
    Replicates mean_size{};
    add_to(mean_size, actual, 0.5);
    add_to(mean_size, count_of(tally, label, predicted_rows), 0.5);
    const Estimate& f = estimates.emplace_back(Estimate{
        Criterion::class_f, ratio(right, mean_size, actual), 1 / (2.0 * draws[label] - 1), label});
    add_to(macro_f.values, f.values, 1 / classes);
    macro_f.step = std::hypot(macro_f.step, f.step / classes);
    add_to(all_hits, right);
    add_to(all_rows, actual);
  }
  const Estimate accuracy{Criterion::accuracy, ratio(all_hits, all_rows, all_rows), 1 / all_draws};
  estimates.insert(estimates.begin(), {accuracy, macro_f});
  const double normal_draws = std::reduce(draws.begin(), draws.begin() + normal_classes);
  if (normal_draws == 0) return estimates;

  Replicates normal{};
  Replicates false_alarms{};
  for (std::size_t label = 0; label < normal_classes; ++label) {
    add_to(normal, count_of(tally, label, actual_rows));
    add_to(false_alarms, count_of(tally, label, alarms));
  }
  estimates.push_back(
      {Criterion::false_positive_rate, ratio(false_alarms, normal, normal), 1 / normal_draws});
  if (tally.alerts.empty() || normal_draws == all_draws) return estimates;
  estimates.push_back({Criterion::recall_at_fpr, recall_in_halves(tally, normal_classes),
                       1 / (all_draws - normal_draws)});
  return estimates;
}

/// Each replicate lacks so many of the blocks.
double jackknife_error(const Replicates& replicates, int left_out) {
  const auto estimates = std::span(replicates).first<jackknife_blocks>();
  const double count = estimates.size();
  const double mean = std::accumulate(estimates.begin(), estimates.end(), 0.0) / count;
  double squares = 0;
  for (const double estimate : estimates) squares += (estimate - mean) * (estimate - mean);
  return std::sqrt(squares * (count - left_out) / (left_out * count));
}

}  // namespace

double allowed_loss(Criterion criterion, double of_all_rows, double max_loss) {
  if (criterion == Criterion::class_f) return max_loss * class_f_limit;
  if (criterion == Criterion::recall_at_fpr) return max_loss * recall_limit;
  if (criterion != Criterion::false_positive_rate) return max_loss;
  return max_loss * std::max(least_fpr_limit, relative_fpr_limit * of_all_rows);
}

void Tally::add(const Tally& other) {
  if (counts.values.empty()) {
    *this = other;
    return;
  }
  if (other.counts.values.empty()) return;
  std::ranges::transform(counts.values, other.counts.values, counts.values.begin(), std::plus());
  std::ranges::transform(alerts, other.alerts, alerts.begin(), std::plus());
}

Tally empty_tally(std::size_t classes, bool has_attack_scores) {
  return {Grid<Weight>({jackknife_blocks, classes, kinds}),
          std::vector<Weight>(has_attack_scores ? Replicates().size() : 0)};
}

Tally tally_predictions(std::span<const TestRow> rows, std::size_t classes,
                        std::size_t normal_classes, const Predictions& predictions, double fpr) {
  LEANSET_ASSERT(predictions.classes.size() == rows.size());
  Tally tally = empty_tally(classes, false);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto [actual, block, weight] = rows[at];
    const ClassId predicted = predictions.classes[at];
    tally.counts(block, actual, actual_rows) += weight;
    tally.counts(block, predicted, predicted_rows) += weight;
    if (predicted == actual) tally.counts(block, actual, hits) += weight;
    if (predicted >= normal_classes) tally.counts(block, actual, alarms) += weight;
  }
  if (!predictions.attack_scores.empty()) {
    tally.alerts = count_alerts(rows, predictions.attack_scores, normal_classes, fpr);
  }
  return tally;
}

std::vector<Loss> compare_tallies(const Tally& of_all_rows, const Tally& of_reduced,
                                  const Table& table, std::span<const std::int64_t> draws,
                                  double max_loss) {
  const std::vector<Estimate> before = estimates_of(of_all_rows, draws, table.normal_classes());
  const std::vector<Estimate> after = estimates_of(of_reduced, draws, table.normal_classes());
  std::vector<Loss> losses;
  for (std::size_t at = 0; at < std::min(before.size(), after.size()); ++at) {
    const auto& [criterion, values, step, label] = before[at];
    Replicates difference = values;
    add_to(difference, after[at].values, -1);
    const int left_out = criterion == Criterion::recall_at_fpr ? std::popcount(half_mask) : 1;
    losses.push_back({.criterion = criterion,
                      .class_name = criterion == Criterion::class_f ? table.classes[label] : "",
                      .all_rows = values.back(),
                      .reduced = after[at].values.back(),
                      .allowed = allowed_loss(criterion, values.back(), max_loss),
                      .error = std::hypot(jackknife_error(difference, left_out), step)});
  }
  return losses;
}

std::vector<Loss> measure_losses(const Table& test, const Predictions& of_all_rows,
                                 const Predictions& of_reduced, const Promise& promise) {
  if (test.rows() == 0) return {};
  const std::size_t classes = test.classes.size();
  std::vector<std::int64_t> draws(classes);
  std::vector<TestRow> rows(test.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    // Each class's rows go to the blocks in turn, so a rare class has a block for each row.
    const ClassId label = test.labels[row];
    const auto block = static_cast<std::uint8_t>((label + draws[label]++) % jackknife_blocks);
    rows[row] = {label, block, test.weight(row)};
  }
  return compare_tallies(
      tally_predictions(rows, classes, test.normal_classes(), of_all_rows, promise.fpr),
      tally_predictions(rows, classes, test.normal_classes(), of_reduced, promise.fpr), test, draws,
      promise.max_loss);
}

}  // namespace leanset
