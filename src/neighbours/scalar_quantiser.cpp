#include "neighbours/scalar_quantiser.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "base/assert.hpp"

namespace leanset {
namespace {

/// Quantised distances stay below this, so that they fit 31 bits.
constexpr double largest_distance = 2e9;
/// Halving a row's norm, and a threshold, each drop a fraction. This covers both.
constexpr double halving_error = 2;

double square(double x) {
  return x * x;
}

}  // namespace

ScalarQuantiser::ScalarQuantiser(const Space& space)
    : space_(space), is_euclidean_(space.norm() == Norm::euclidean) {
  width_ = space.numeric_axes() + (is_euclidean_ ? 2 : 1) * space.flagged_axes();
  width_ += width_ % 2;
  // The more terms a lane adds up, the coarser the steps must be. A short point is summed in one
  // go, by the two lanes of a word. A long one needs finer steps, as their errors add up.
  terms_per_lane_ = width_ <= 128 ? std::max<std::size_t>(width_ / 2, 1) : 16;
  const double per_axis = largest_distance / static_cast<double>(space.features().size() + 1);
  const double most = std::numeric_limits<std::int16_t>::max();
  steps_ = is_euclidean_ ? std::min(std::sqrt(per_axis), most)
                         : std::min(per_axis, most / terms_per_lane_);
  steps_ -= steps_ % 2;
  LEANSET_ASSERT(steps_ > 0);
}

std::int32_t ScalarQuantiser::quantise(const double* point, bool is_query,
                                       std::int16_t* out) const {
  const std::size_t numeric = space_.numeric_axes();
  const std::size_t flagged = space_.flagged_axes();
  const double* const flags = point + space_.first_flag();
  const double steps = steps_;
  const std::int32_t half = steps_ / 2;
  // Centring keeps the sums of products small.
  const std::int32_t centre = is_euclidean_ ? half : 0;
  for (std::size_t axis = 0; axis < numeric; ++axis) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is never negative
    out[axis] = static_cast<std::int32_t>(point[axis] * steps + 0.5) - centre;
  }
  std::int32_t norm = 0;
  if (!is_euclidean_) {
    for (std::size_t axis = 0; axis < flagged; ++axis) out[numeric + axis] = flags[axis] * steps;
    for (std::size_t axis = 0; axis < numeric + flagged; ++axis) norm += out[axis];
    return norm;
  }
  for (std::size_t axis = 0; axis < numeric; ++axis) norm += out[axis] * out[axis];
  // A gap against z adds (|z - 1/2| + 1/2)^2. That exceeds what the values give by |z - 1/2| + 1/4,
  // which is rounded down here. A query has its gaps first and a row its excesses, so that the
  // products pair each side's gaps with the other's excesses.
  std::int16_t* const gaps = out + numeric + (is_query ? 0 : flagged);
  std::int16_t* const excesses = out + numeric + (is_query ? flagged : 0);
  for (std::size_t axis = 0; axis < flagged; ++axis) {
    const bool is_gap = flags[axis] > 0;
    gaps[axis] = is_gap ? half : 0;
    excesses[axis] = is_gap ? 0 : -(std::abs(point[axis] - 0.5) + 0.25) * steps;
  }
  return norm;
}

ScalarQuantiser::Query ScalarQuantiser::quantise_query(const double* point,
                                                       std::int16_t* out) const {
  std::vector<double> inside(point, point + space_.width());
  Query query{};
  for (std::size_t axis = 0; axis < space_.numeric_axes(); ++axis) {
    inside[axis] = std::clamp(point[axis], 0.0, 1.0);
    const double beyond = std::abs(point[axis] - inside[axis]);
    query.least_outside += is_euclidean_ ? beyond * beyond : beyond;
    query.most_outside += is_euclidean_ ? beyond * (beyond + 2) : beyond;
  }
  query.norm = quantise(inside.data(), true, out);
  return query;
}

std::int32_t ScalarQuantiser::threshold(const Query& query, double reach) const {
  // Each side rounds by half a step on each numeric axis.
  const auto axes = static_cast<double>(space_.numeric_axes());
  const double room = std::isinf(reach) ? reach : std::max(0.0, reach - query.least_outside);
  const double limit =
      is_euclidean_ ? square(std::sqrt(room) * steps_ + std::sqrt(axes)) : room * steps_ + axes;
  return std::max(-largest_distance, (query.norm - limit) / 2 - halving_error);
}

double ScalarQuantiser::upper_bound(const Query& query, std::int32_t similarity) const {
  const auto axes = static_cast<double>(space_.numeric_axes());
  const double rounded = query.norm - 2.0 * similarity + halving_error;
  if (!is_euclidean_) return (rounded + axes) / steps_ + query.most_outside;
  // Each gap's excess was rounded down, by up to a step.
  return square((std::sqrt(rounded) + std::sqrt(axes)) / steps_) +
         static_cast<double>(space_.flagged_axes()) / steps_ + query.most_outside;
}

}  // namespace leanset
