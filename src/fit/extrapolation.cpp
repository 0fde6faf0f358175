// The baseline knows one curve. How curves of its shape and its model's family went on is learnt by
// a network of one hidden layer, from LCDB and from traffic. The network does not give scores. It
// moves the baseline's level and gain, in units of their own deviations, picks the rate at which
// the gain dies away, and widens each side of the interval. So a forecast stays a smooth curve, and
// near its baseline, whatever the input. bench/forecast_network.py has these formulas with their
// gradients, and the two must agree.

#include "fit/extrapolation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "fit/features.hpp"
#include "fit/priors.hpp"

namespace leanset {
namespace {

using Outputs = std::array<double, 7>;

struct HiddenUnit {
  double bias;
  Features inputs;
  Outputs outputs;
};

#include "fit/learnt_weights.inc"

Outputs outputs_of(std::span<const HiddenUnit> network, const Features& features) {
  Outputs outputs{};
  for (const HiddenUnit& unit : network) {
    double sum = unit.bias;
    for (std::size_t at = 0; at < features.size(); ++at) sum += unit.inputs[at] * features[at];
    const double activity = std::tanh(sum);
    for (std::size_t at = 0; at < outputs.size(); ++at) outputs[at] += unit.outputs[at] * activity;
  }
  return outputs;
}

}  // namespace

Extrapolation::Extrapolation(Baseline baseline, ModelFamily family, const Interval& tested)
    : baseline_(std::move(baseline)) {
  const Features features = features_of(baseline_, family);
  const auto [gain, decay, level, below_near, below_far, above_near, above_far] =
      baseline_.is_of_classes ? outputs_of(class_network, features)
                              : outputs_of(overall_network, features);
  const Normal now = baseline_.level_at(0);
  const Normal later = baseline_.level_at(tenfold);
  const double usual_gain = later.mean - now.mean;
  level_ = now.mean + level * std::sqrt(now.variance);
  // Only a curve's own points can say that it falls.
  gain_ = std::max(usual_gain + gain * std::sqrt(later.variance), std::min(usual_gain, 0.0));
  decay_ = std::lerp(priors::least_decay, priors::most_decay, 1 / (1 + std::exp(1 - decay)));
  // A class that is truly worse than its test rows show gains from there, so that margin is carried
  // forward in log-odds.
  const Link& link = baseline_.evidence.link;
  const double measured = link.value(tested.estimate);
  below_ = {below_near, below_far, measured - link.value(tested.lower)};
  above_ = {above_near, above_far, link.value(tested.upper) - measured};
}

Interval Extrapolation::at(double size) const {
  const Evidence& evidence = baseline_.evidence;
  const double time = std::log(size / evidence.last.size);
  const Normal usual = baseline_.level_at(time);
  const double learnt = level_ + gain_ * std::expm1(-decay_ * time) / std::expm1(-decay_ * tenfold);
  const double level = std::lerp(learnt, usual.mean, baseline_.exactness());
  const auto margin = [&](const Side& side) {
    const double widening = std::lerp(side.near, side.far, time / (time + tenfold));
    return std::hypot(quantile_95 * std::sqrt(usual.variance) * std::exp(widening),
                      side.test_margin);
  };
  // A low score on a handful of training rows, even a steady 0, says little of what more will do.
  const double untried = -std::expm1(-time) / (1 + evidence.examples / priors::untried_rows);
  const double drawn = evidence.chance_drawn(size);
  // If nineteen samples in twenty draw the class, the top of the interval is one that does.
  const double drawn_at_best = std::min(drawn / 0.95, 1.0);
  return {drawn * evidence.link.score(level), drawn * evidence.link.score(level - margin(below_)),
          drawn_at_best * std::max(evidence.link.score(level + margin(above_)), untried)};
}

}  // namespace leanset
