#include "curve/overlap.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/random.hpp"
#include "base/sort.hpp"

namespace leanset {
namespace {

constexpr std::size_t features_shown = 4;
/// Of each class.
constexpr std::size_t rows_shown = 250;

using Pair = std::array<std::size_t, 2>;
using PairRows = std::array<std::vector<Row>, 2>;

/// By the shares of their rows that go to each other, so that rare classes count as common ones do.
std::optional<Pair> most_confused(const Curve& curve) {
  ByClassPair both_ways;
  for (const auto& [pair, share] : final_confusion(curve)) {
    const auto [one, other] = std::minmax(pair[0], pair[1]);
    if (one == other || curve.available[one] == 0 || curve.available[other] == 0) continue;
    both_ways[{one, other}] += share;
  }
  std::optional<Pair> worst;
  double most = 0;
  for (const auto& [pair, share] : both_ways) {
    if (share <= most) continue;
    most = share;
    worst = pair;
  }
  return worst;
}

/// One row from each of some equal stretches of the class's weight.
std::vector<Row> draw_rows(const Table& table, std::size_t label, Weight total, Random random) {
  const Weight count = std::min<Weight>(total, rows_shown);
  std::vector<Row> rows;
  Row row = 0;
  Weight passed = 0;
  for (Weight stretch = 0; stretch < count; ++stretch) {
    const Weight first = total / count * stretch + std::min(stretch, total % count);
    const Weight place = first + random.below(total / count + (stretch < total % count ? 1 : 0));
    for (; passed <= place; ++row) passed += table.labels[row] == label ? table.weight(row) : 0;
    rows.push_back(row - 1);
  }
  return rows;
}

/// Kuiper's distance: the most by which the classes' shares of any one interval differ. Nothing, if
/// the feature does not vary.
std::optional<double> separation(const Column& column, const PairRows& rows) {
  // A key is a code, then a bit that is set for the first class.
  std::vector<std::uint64_t> keys;
  for (const std::size_t side : {0, 1}) {
    for (const Row row : rows[side]) {
      const std::uint64_t code = column.codes[row];
      if (code != missing_code) keys.push_back(2 * code + (1 - side));
    }
  }
  sort_keys(keys);
  if (keys.empty() || keys.front() / 2 == keys.back() / 2) return std::nullopt;
  const std::array steps{-1.0 / rows[1].size(), 1.0 / rows[0].size()};
  double lead = 0;
  double least = 0;
  double most = 0;
  for (std::size_t at = 0; at < keys.size(); ++at) {
    lead += steps[keys[at] % 2];
    if (at + 1 < keys.size() && keys[at + 1] / 2 == keys[at] / 2) continue;
    least = std::min(least, lead);
    most = std::max(most, lead);
  }
  return most - least;
}

std::vector<const Column*> best_features(const Table& table, const PairRows& rows) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t feature = 0; feature < table.features.size(); ++feature) {
    if (!table.features[feature].is_numeric()) continue;
    if (const auto distance = separation(table.features[feature], rows)) {
      ranked.emplace_back(-*distance, feature);
    }
  }
  std::ranges::sort(ranked);
  std::vector<const Column*> best;
  for (std::size_t at = 0; at < std::min(ranked.size(), features_shown); ++at) {
    best.push_back(&table.features[ranked[at].second]);
  }
  return best;
}

}  // namespace

Overlap sample_overlap(const Table& table, const Curve& curve, std::uint64_t seed) {
  const std::optional<Pair> pair = most_confused(curve);
  if (!pair) return {};
  const std::vector<Weight> totals = class_weights(table);
  PairRows rows;
  for (const std::size_t side : {0, 1}) {
    rows[side] = draw_rows(table, (*pair)[side], totals[(*pair)[side]], Random(seed, side));
  }
  const std::vector<const Column*> columns = best_features(table, rows);
  if (columns.size() < 2) return {};

  Overlap overlap;
  overlap.values = Grid<double>({rows[0].size() + rows[1].size(), columns.size()});
  for (const Column* column : columns) overlap.features.push_back(column->name);
  for (const int side : {0, 1}) {
    overlap.classes.push_back(curve.classes[(*pair)[side]]);
    for (const Row row : rows[side]) {
      for (std::size_t at = 0; at < columns.size(); ++at) {
        overlap.values(overlap.labels.size(), at) = columns[at]->numbers[columns[at]->codes[row]];
      }
      overlap.labels.push_back(side);
    }
  }
  return overlap;
}

}  // namespace leanset
