#include "classify/forest/bootstrap.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace leanset::forest {
namespace {

constexpr Weight largest_tabled_mean = 32;
constexpr std::size_t largest_count = 96;

/// [mean][count]: the chance of that count or fewer. The last entry is never passed.
constexpr auto poisson_distributions = [] {
  std::array<std::array<double, largest_count + 1>, largest_tabled_mean + 1> table{};
  double chance_of_none = 1;
  for (Weight mean = 1; mean <= largest_tabled_mean; ++mean) {
    chance_of_none /= std::numbers::e;
    double chance = chance_of_none;
    double sum = 0;
    for (std::size_t count = 0; count < largest_count; ++count) {
      table[mean][count] = sum += chance;
      chance *= static_cast<double>(mean) / static_cast<double>(count + 1);
    }
    table[mean][largest_count] = 1;
  }
  return table;
}();

}  // namespace

float bootstrap_count(Weight copies, Random& random) {
  if (copies > largest_tabled_mean) {
    // The normal limit. Twelve uniform draws add up to a variance of 1.
    double deviation = -6;
    for (int draw = 0; draw < 12; ++draw) deviation += random.uniform();
    const auto mean = static_cast<double>(copies);
    return static_cast<float>(std::max(0.0, std::round(mean + deviation * std::sqrt(mean))));
  }
  const auto& at_most = poisson_distributions[copies];
  const double draw = random.uniform();
  // Nearly all counts are small, and a branch on each would often be mispredicted.
  int count =
      (draw >= at_most[0]) + (draw >= at_most[1]) + (draw >= at_most[2]) + (draw >= at_most[3]);
  while (draw >= at_most[count]) ++count;
  return static_cast<float>(count);
}

}  // namespace leanset::forest
