#include "classify/detector/held_out.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "base/option_name.hpp"
#include "leanset/error.hpp"
#include "table/distinct.hpp"
#include "table/normal.hpp"

namespace leanset {
namespace {

/// More folds leave each model more normal rows. That matters most where rows are few, and there it
/// also costs least.
int folds_for(const Table& training) {
  return static_cast<int>(std::clamp<std::size_t>(50'000 / (training.rows() + 1), 3, 10));
}

/// The rows that have a fold are those that set the threshold.
HeldOut of_folds(Table training, std::vector<Fold> folds, int count) {
  std::vector<Row> rows;
  for (Row row = 0; row < folds.size(); ++row) {
    if (folds[row] != no_fold) rows.push_back(row);
  }
  HeldOut held{.folds = count, .normal = take_rows(training, rows)};
  for (const Row row : rows) held.normal_folds.push_back(folds[row]);
  held.training = std::move(training);
  held.training_folds = std::move(folds);
  return held;
}

}  // namespace

std::int64_t normal_rows_needed(double fpr) {
  // Rounding must not turn 1 / 0.1% into 1,001.
  return std::max<std::int64_t>(std::llround(std::ceil(std::min(1 / fpr, 1e15) * (1 - 1e-12))) - 1,
                                1);
}

std::int64_t count_distinct(const Table& table) {
  return std::ssize(group_by_features(table).first_row);
}

HeldOut hold_out_copies(Table training, Table normal, std::uint64_t seed) {
  const std::vector<std::uint8_t> is_kept = novel_rows(normal, training);
  const bool all_kept = std::ranges::count(is_kept, 0) == 0;
  HeldOut held{.folds = all_kept ? 1 : folds_for(training)};
  for (std::size_t row = 0; const std::uint64_t hash : hash_features(training)) {
    held.training_folds.push_back(is_kept[row++] ? no_fold : fold_of(hash, held.folds, seed));
  }
  for (const std::uint64_t hash : hash_features(normal)) {
    held.normal_folds.push_back(fold_of(hash, held.folds, seed));
  }
  held.training = std::move(training);
  held.normal = std::move(normal);
  return held;
}

HeldOut hold_out_latest(Table training, double fpr) {
  // A missing time has the lowest code, so such rows are trained on.
  const Codes& times = training.metadata.front().codes;
  std::vector<std::pair<Code, Row>> normal;
  for (Row row = 0; row < training.rows(); ++row) {
    if (training.is_normal(training.labels[row])) normal.emplace_back(times[row], row);
  }
  std::ranges::sort(normal, std::greater());
  const auto total = static_cast<double>(sum_of_normal(training, class_weights(training)));
  const std::vector<std::uint64_t> hashes = hash_features(training);
  const std::int64_t needed = normal_rows_needed(fpr);

  std::vector<Fold> folds(training.rows(), no_fold);
  std::unordered_set<std::uint64_t> distinct;
  double taken = 0;
  for (std::size_t at = 0; at < normal.size(); ++at) {
    const auto [time, row] = normal[at];
    const bool has_enough = taken >= (std::ssize(distinct) >= needed ? 0.3 : 0.5) * total;
    const bool is_new_time = at == 0 || time != normal[at - 1].first;
    if (is_new_time && (has_enough || time == normal.back().first)) break;
    folds[row] = 0;
    distinct.insert(hashes[row]);
    taken += static_cast<double>(training.weight(row));
  }
  return of_folds(std::move(training), std::move(folds), 1);
}

HeldOut hold_out_groups(Table training, std::uint64_t seed) {
  const Column& groups = training.metadata.front();
  std::vector<Weight> weights(groups.dictionary_size());
  for (Row row = 0; row < training.rows(); ++row) {
    if (training.is_normal(training.labels[row]))
      weights[groups.codes[row]] += training.weight(row);
  }
  std::vector<Code> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](Code group) { return weights[group] == 0; });
  if (order.size() < 2) {
    throw Error(
        fmt::format("{} '{}': the normal rows are all of one group, so none can be left out",
                    option_name("group-by"), groups.name));
  }
  // The largest group goes first, and each to the fold that has the least so far.
  Random(seed).shuffle(order);
  std::ranges::stable_sort(order, std::greater(), [&](Code group) { return weights[group]; });
  std::vector<Weight> loads(std::min<std::size_t>(folds_for(training), order.size()));
  std::vector<Fold> fold_of_group(weights.size());
  for (const Code group : order) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += weights[group];
    fold_of_group[group] = static_cast<Fold>(lightest - loads.begin());
  }
  std::vector<Fold> folds(training.rows(), no_fold);
  for (Row row = 0; row < training.rows(); ++row) {
    if (training.is_normal(training.labels[row])) folds[row] = fold_of_group[groups.codes[row]];
  }
  return of_folds(std::move(training), std::move(folds), static_cast<int>(loads.size()));
}

}  // namespace leanset
