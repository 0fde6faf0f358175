#include "classify/forest/bootstrap.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace leanset::forest {
namespace {

constexpr Weight largest_tabled_mean = 32;
constexpr int bits_per_draw = 10;
constexpr std::size_t quantiles = 1 << bits_per_draw;

/// [mean][evenly spaced probability]: the inverse of the Poisson distribution function.
constexpr auto poisson_quantiles = [] {
  std::array<std::array<std::uint8_t, quantiles>, largest_tabled_mean + 1> table{};
  double chance_of_none = 1;
  for (Weight mean = 1; mean <= largest_tabled_mean; ++mean) {
    chance_of_none /= std::numbers::e;
    double chance = chance_of_none;
    double at_most = chance;
    std::uint8_t count = 0;
    double probability = 0.5 / quantiles;
    for (std::uint8_t& quantile : table[mean]) {
      for (; at_most < probability; at_most += chance)
        chance *= static_cast<double>(mean) / ++count;
      quantile = count;
      probability += 1.0 / quantiles;
    }
  }
  return table;
}();

/// The normal limit. Twelve uniform draws add up to a variance of 1.
Weight large_poisson_count(Weight copies, Random& random) {
  double deviation = -6;
  for (int draw = 0; draw < 12; ++draw) deviation += random.uniform();
  const auto mean = static_cast<double>(copies);
  return static_cast<Weight>(std::max(0.0, std::round(mean + deviation * std::sqrt(mean))));
}

}  // namespace

NodeRows draw_bootstrap(const RowsByClass& sample, Random& random, Weight* counts, Row* rows,
                        ClassRun* runs) {
  const Weight* const copies = sample.weights.data();
  std::uint32_t drawn = 0;
  std::size_t classes = 0;
  // A tiny sample's bootstrap may come out empty.
  while (drawn == 0) {
    for (std::size_t c = 0; c < sample.labels.size(); ++c) {
      const std::uint32_t before = drawn;
      for (std::size_t row = sample.starts[c], end = sample.starts[c + 1]; row < end;) {
        std::uint64_t bits = random.bits();
        const std::size_t stop = std::min(row + 64 / bits_per_draw, end);
        for (; row < stop; ++row, bits /= quantiles) {
          const Weight count = copies[row] <= largest_tabled_mean
                                   ? poisson_quantiles[copies[row]][bits % quantiles]
                                   : large_poisson_count(copies[row], random);
          counts[row] = count;
          rows[drawn] = row;
          drawn += count > 0 ? 1 : 0;
        }
      }
      if (drawn > before) runs[classes++] = {drawn - before, sample.labels[c]};
    }
  }
  return {{rows, drawn}, {runs, classes}};
}

}  // namespace leanset::forest
