#include "neighbours/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace leanset {
namespace {

double square(double x) {
  return x * x;
}

}  // namespace

Lattice::Lattice(const Space& space) : space_(space), squares_(space.norm() == Norm::euclidean) {
  width_ = space.numeric_axes() + (squares_ ? 2 : 1) * space.flagged_axes();
  width_ += width_ % 2;
  // Two lanes take all of a short point. A long one needs finer steps, as their errors add up.
  terms_per_lane_ = width_ <= 128 ? std::max<std::size_t>(width_ / 2, 1) : 16;
  // The largest distance must fit 31 bits.
  const double per_axis = 2e9 / static_cast<double>(space.features().size() + 1);
  const double most = std::numeric_limits<std::int16_t>::max();
  steps_ =
      squares_ ? std::min(std::sqrt(per_axis), most) : std::min(per_axis, most / terms_per_lane_);
  steps_ -= steps_ % 2;
}

std::int32_t Lattice::round(const double* point, bool is_query, std::int16_t* out) const {
  const std::size_t numeric = space_.numeric_axes();
  const std::size_t flagged = space_.flagged_axes();
  const double* const flags = point + space_.first_flag();
  const double steps = steps_;
  const std::int32_t half = steps_ / 2;
  const std::int32_t centre = squares_ ? half : 0;
  for (std::size_t axis = 0; axis < numeric; ++axis) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is never negative
    out[axis] = static_cast<std::int32_t>(point[axis] * steps + 0.5) - centre;
  }
  std::int32_t norm = 0;
  if (!squares_) {
    for (std::size_t axis = 0; axis < flagged; ++axis) out[numeric + axis] = flags[axis] * steps;
    for (std::size_t axis = 0; axis < numeric + flagged; ++axis) norm += out[axis];
    return norm;
  }
  for (std::size_t axis = 0; axis < numeric; ++axis) norm += out[axis] * out[axis];
  // A gap against z adds (|z - 1/2| + 1/2)^2, which is |z - 1/2| + 1/4 more than the values give.
  // That is one side's gap times the other's excess, rounded down: two more products.
  std::int16_t* const gaps = out + numeric + (is_query ? 0 : flagged);
  std::int16_t* const excesses = out + numeric + (is_query ? flagged : 0);
  for (std::size_t axis = 0; axis < flagged; ++axis) {
    const bool is_gap = flags[axis] > 0;
    gaps[axis] = is_gap ? half : 0;
    excesses[axis] = is_gap ? 0 : -(std::abs(point[axis] - 0.5) + 0.25) * steps;
  }
  return norm;
}

std::int32_t Lattice::round_row(const double* point, std::int16_t* out) const {
  return round(point, false, out);
}

Lattice::Query Lattice::round_query(const double* point, std::int16_t* out) const {
  std::vector<double> inside(point, point + space_.width());
  Query query{};
  for (std::size_t axis = 0; axis < space_.numeric_axes(); ++axis) {
    inside[axis] = std::clamp(point[axis], 0.0, 1.0);
    const double beyond = std::abs(point[axis] - inside[axis]);
    query.least_outside += squares_ ? beyond * beyond : beyond;
    query.most_outside += squares_ ? beyond * (beyond + 2) : beyond;
  }
  query.norm = round(inside.data(), true, out);
  return query;
}

std::int32_t Lattice::least_affinity(const Query& query, double reach) const {
  // Each side rounds by half a step on each numeric axis.
  const auto axes = static_cast<double>(space_.numeric_axes());
  const double room = std::isinf(reach) ? reach : std::max(0.0, reach - query.least_outside);
  const double limit =
      squares_ ? square(std::sqrt(room) * steps_ + std::sqrt(axes)) : room * steps_ + axes;
  return std::max(-2e9, (query.norm - limit) / 2 - 2);
}

double Lattice::farthest(const Query& query, std::int32_t affinity) const {
  const auto axes = static_cast<double>(space_.numeric_axes());
  const double rounded = query.norm - 2.0 * affinity + 2;
  if (!squares_) return (rounded + axes) / steps_ + query.most_outside;
  // Each gap's excess was rounded down, by up to a step.
  return square((std::sqrt(rounded) + std::sqrt(axes)) / steps_) +
         static_cast<double>(space_.flagged_axes()) / steps_ + query.most_outside;
}

}  // namespace leanset
