#include "classify/scores.hpp"

#include <cassert>
#include <cmath>
#include <limits>
#include <numeric>

namespace leanset {

void normalise(std::span<double> values) {
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  assert(sum > 0);
  for (double& value : values) value /= sum;
}

void softmax(std::span<double> values, ClassId winner) {
  double highest = -std::numeric_limits<double>::infinity();
  for (const double value : values) highest = std::max(highest, value);
  for (double& value : values) value = std::isfinite(value) ? std::exp(value - highest) : 0;
  values[winner] = 1;
  normalise(values);
}

}  // namespace leanset
