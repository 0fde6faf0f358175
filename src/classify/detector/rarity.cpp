#include "classify/detector/rarity.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace leanset {
namespace {

constexpr std::size_t numeric_bins = 257;

/// By sign and exponent. The first bin is for missing cells.
std::size_t bin_of(double number) {
  if (std::isnan(number)) return 0;
  const auto bits = std::bit_cast<std::uint64_t>(number);
  const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023;
  return 1 + 128 * (bits >> 63) + std::clamp(exponent + 48, 0, 127);
}

/// Calls `use(i, bin)` for each of the rows.
void for_each_bin(const Column& column, std::span<const Row> rows, std::size_t bins, auto use) {
  column.codes.visit([&](auto codes) {
    if (column.is_numeric()) {
      const double* const numbers = column.numbers.data();
      for (std::size_t i = 0; i < rows.size(); ++i) use(i, bin_of(numbers[codes[rows[i]]]));
      return;
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      use(i, std::min<std::size_t>(codes[rows[i]], bins - 1));
    }
  });
}

}  // namespace

Rarity::Rarity(const Table& training) {
  std::vector<Row> normal;
  Weight total = 0;
  for (Row row = 0; row < training.rows(); ++row) {
    if (!training.is_normal(training.labels[row])) continue;
    normal.push_back(row);
    total += training.weight(row);
  }
  for (const Column& column : training.features) {
    std::vector<Weight> counts(column.is_numeric() ? numeric_bins : column.words.size() + 1);
    for_each_bin(column, normal, counts.size(), [&](std::size_t i, std::size_t bin) {
      counts[bin] += training.weight(normal[i]);
    });
    std::ranges::transform(counts, std::back_inserter(costs_.emplace_back()), [&](Weight count) {
      const double share = static_cast<double>(count + 1) / static_cast<double>(total + 1);
      return static_cast<std::uint16_t>(std::lround(-16 * std::log2(share)));
    });
  }
}

std::vector<std::uint32_t> Rarity::of(const Table& table, std::span<const Row> rows) const {
  std::vector<std::uint32_t> sums(rows.size());
  for (std::size_t feature = 0; feature < costs_.size(); ++feature) {
    const std::vector<std::uint16_t>& costs = costs_[feature];
    for_each_bin(table.features[feature], rows, costs.size(),
                 [&](std::size_t i, std::size_t bin) { sums[i] += costs[bin]; });
  }
  return sums;
}

}  // namespace leanset
