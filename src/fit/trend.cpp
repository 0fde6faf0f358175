#include "fit/trend.hpp"

#include <algorithm>
#include <cmath>

namespace leanset {

Trend::Trend(const Dynamics& dynamics, std::span<const Observation> observations)
    : dynamics_(dynamics),
      level_(observations.front().value),
      level_variance_(observations.front().variance) {
  double now = clock(observations.front().time);
  for (std::size_t next = 1; next < observations.size(); ++next) {
    const Observation& observation = observations[next];
    const double step = std::max(clock(observation.time) - now, 1e-9);
    now += step;
    if (next > 1) {
      advance(step);
      observe(observation);
      continue;
    }
    // The first two fix the slope. Starting from a huge variance instead would lose precision.
    slope_ = (observation.value - level_) / step;
    slope_variance_ = (level_variance_ + observation.variance) / (step * step) +
                      dynamics.level_wander / step + dynamics.slope_wander * step / 3;
    level_ = observation.value;
    level_variance_ = observation.variance;
    covariance_ = observation.variance / step;
    log_evidence_ = -std::log(step);
  }
}

double Trend::clock(double time) const {
  return dynamics_.decay == 0 ? time : -std::expm1(-dynamics_.decay * time) / dynamics_.decay;
}

void Trend::advance(double step) {
  const double wander = dynamics_.slope_wander * step;
  level_ += slope_ * step;
  level_variance_ +=
      step * (2 * covariance_ + step * (slope_variance_ + wander / 3) + dynamics_.level_wander);
  covariance_ += step * (slope_variance_ + wander / 2);
  slope_variance_ += wander;
}

void Trend::observe(const Observation& observation) {
  const double surprise = observation.value - level_;
  const double variance = std::max(level_variance_, 0.0) + observation.variance;
  log_evidence_ -= (surprise * surprise / variance + std::log(variance)) / 2;
  level_ += level_variance_ / variance * surprise;
  slope_ += covariance_ / variance * surprise;
  slope_variance_ = std::max(slope_variance_ - covariance_ * covariance_ / variance, 0.0);
  covariance_ *= observation.variance / variance;
  level_variance_ *= observation.variance / variance;
}

void Trend::expect_slope(const Normal& prior) {
  // The same update as for the level, with the two in each other's places.
  const auto exchange = [&] {
    std::swap(level_, slope_);
    std::swap(level_variance_, slope_variance_);
  };
  exchange();
  observe({.value = prior.mean, .variance = prior.variance});
  exchange();
}

Normal Trend::level_at(double time) const {
  Trend later = *this;
  later.advance(clock(time));
  return {later.level_, std::max(later.level_variance_, 0.0)};
}

}  // namespace leanset
