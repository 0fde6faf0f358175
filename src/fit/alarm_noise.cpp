// A sample keeps many rows of a rare class, but only one in w of a common one. Each false alarm
// that the rare class suffers then counts w times, and a few of them decide its precision. Their
// number is about Poisson, so its bounds are those of the score interval, which keeps its width at
// 0: k + z^2 / 2 +- z sqrt(k + z^2 / 4).

#include "fit/alarm_noise.hpp"

#include <cmath>

#include "fit/test_noise.hpp"

namespace leanset {

std::vector<Margins> false_alarm_margins(const SparseConfusion& confusion,
                                         std::span<const double> row_weights,
                                         double untested_weight, Measure measure) {
  const std::size_t classes = row_weights.size();
  std::vector<double> hits(classes);
  std::vector<double> misses(classes);
  std::vector<double> false_alarms(classes);
  for (const auto& [actual, predicted, rows] : confusion) {
    const double weighted = static_cast<double>(rows) * row_weights[actual];
    (actual == predicted ? hits : misses)[actual] += weighted;
    if (actual != predicted) false_alarms[predicted] += weighted;
  }
  std::vector<Margins> margins(classes);
  for (std::size_t own = 0; own < classes; ++own) {
    if (hits[own] == 0) continue;
    const auto score_with = [&](double alarms) {
      return measure == Measure::precision ? hits[own] / (hits[own] + alarms)
                                           : 2 * hits[own] / (2 * hits[own] + misses[own] + alarms);
    };
    const double shift = quantile_95 * quantile_95 * untested_weight / 2;
    const double spread = std::sqrt(shift * (2 * false_alarms[own] + shift));
    const double score = score_with(false_alarms[own]);
    margins[own] = {.below = score - score_with(false_alarms[own] + shift + spread),
                    .above = score_with(false_alarms[own] + shift - spread) - score};
  }
  return margins;
}

}  // namespace leanset
