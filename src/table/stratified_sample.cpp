#include <algorithm>
#include <numeric>

#include "base/random.hpp"
#include "table/split.hpp"

namespace leanset {
namespace {

/// `count` different numbers below `bound`, falling. It is quick if `count` is at most half of it.
std::vector<Weight> draw_different(Weight count, Weight bound, Random random) {
  std::vector<Weight> drawn;
  while (std::ssize(drawn) < count) {
    const auto kept = std::ssize(drawn);
    while (std::ssize(drawn) < count) drawn.push_back(random.below(bound));
    std::sort(drawn.begin() + kept, drawn.end(), std::greater());
    std::inplace_merge(drawn.begin(), drawn.begin() + kept, drawn.end(), std::greater());
    drawn.erase(std::unique(drawn.begin(), drawn.end()), drawn.end());
  }
  return drawn;
}

}  // namespace

std::vector<Weight> stratified_quotas(const std::vector<Weight>& totals, Weight count) {
  const Weight total = std::reduce(totals.begin(), totals.end());
  if (count >= total) return totals;
  std::vector<Weight> quotas(totals.size());
  std::ranges::transform(totals, quotas.begin(), [](Weight weight) { return weight > 0; });
  const Weight spare = std::max<Weight>(count - std::reduce(quotas.begin(), quotas.end()), 0);
  for (std::size_t label = 0; label < totals.size(); ++label) {
    quotas[label] = std::max<Weight>(quotas[label], __int128_t{spare} * totals[label] / total);
  }
  std::vector<std::size_t> labels(totals.size());
  std::iota(labels.begin(), labels.end(), 0);
  const auto shortfall = [&](std::size_t label) {
    return __int128_t{count} * totals[label] - __int128_t{quotas[label]} * total;
  };
  for (Weight given = std::reduce(quotas.begin(), quotas.end()); given < count; ++given) {
    ++quotas[std::ranges::max(labels, {}, shortfall)];
  }
  return quotas;
}

Sample stratified_sample(const Table& table, Weight count, std::uint64_t seed) {
  const std::vector<Weight> totals = class_weights(table);
  const std::vector<Weight> quotas = stratified_quotas(totals, count);
  // Each class's copies are numbered in row order. Of those taken and those left, the fewer are
  // drawn.
  const auto draws_the_left = [&](std::size_t label) { return quotas[label] > totals[label] / 2; };
  std::vector<std::vector<Weight>> drawn(totals.size());
  for (std::size_t label = 0; label < totals.size(); ++label) {
    const Weight draws = draws_the_left(label) ? totals[label] - quotas[label] : quotas[label];
    drawn[label] = draw_different(draws, totals[label], Random(seed, count, label));
  }

  Sample sample;
  std::vector<Weight> passed(totals.size());
  for (Row row = 0; row < table.rows(); ++row) {
    const ClassId label = table.labels[row];
    passed[label] += table.weight(row);
    Weight hits = 0;
    for (auto& left = drawn[label]; !left.empty() && left.back() < passed[label]; left.pop_back()) {
      ++hits;
    }
    const Weight weight = draws_the_left(label) ? table.weight(row) - hits : hits;
    if (weight == 0) continue;
    sample.rows.push_back(row);
    sample.weights.push_back(weight);
  }
  return sample;
}

}  // namespace leanset
