#include "reduce/class_features.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "reduce/map_features.hpp"

namespace leanset {
namespace {

/// How far a class's share of something lies from the other classes' share of it.
double contrast(Weight own, Weight own_total, Weight all, Weight total) {
  if (own_total == 0 || own_total == total) return 0;
  return std::abs(1.0 * own / own_total - 1.0 * (all - own) / (total - own_total));
}

/// For each class, the best contrast of one test on the feature: "at most x" (the statistic of
/// Kolmogorov and Smirnov) or "equal to x". One test can hardly fit a few rows by chance, as an
/// information gain over many values does.
std::vector<double> best_contrasts(const Column& column, const Counts& counts,
                                   std::span<const Weight> totals) {
  const Weight total = std::reduce(totals.begin(), totals.end());
  std::vector<double> best(totals.size());
  std::vector<Weight> own(totals.size());
  Weight all = 0;
  for (auto first = counts.begin(), end = first; first != counts.end(); first = end) {
    const Weight all_before = all;
    for (; end != counts.end() && end->code == first->code; ++end) all += end->weight;
    // A class's contrast peaks just before or just after one of its own values.
    for (const Count& count : std::span(first, end)) {
      const ClassId label = count.label;
      const auto offer = [&](Weight of_class, Weight of_all) {
        best[label] = std::max(best[label], contrast(of_class, totals[label], of_all, total));
      };
      offer(count.weight, all - all_before);
      if (!column.is_numeric()) continue;
      offer(own[label], all_before);
      offer(own[label] += count.weight, all);
    }
  }
  return best;
}

}  // namespace

std::vector<std::size_t> features_of_each_class(const Communicator& comm, const Table& shard) {
  std::vector<Weight> totals = class_weights(shard);
  comm.sum_each(totals);
  const auto scores = map_features<std::vector<double>>(
      comm, shard, [&](const Column& column, const Counts& counts) {
        return best_contrasts(column, counts, totals);
      });

  const std::size_t few = std::ceil(std::sqrt(shard.features.size()));
  std::set<std::size_t> wanted;
  std::vector<std::size_t> order(shard.features.size());
  for (std::size_t label = 0; label < totals.size(); ++label) {
    // Contrasts that differ only by rounding error count as tied.
    const auto score_of = [&](std::size_t feature) {
      return std::llround(scores[feature][label] * 0x1p40);
    };
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), score_of);
    for (const std::size_t feature : std::span(order).first(few)) {
      if (score_of(feature) > 0) wanted.insert(feature);
    }
  }
  return {wanted.begin(), wanted.end()};
}

}  // namespace leanset
