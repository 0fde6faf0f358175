#include "select/relief_sums.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace leanset {
namespace {

constexpr double unit = 0x1p-50;
/// Doubles between 4 and 8 are one unit apart.
constexpr double rounder = 6;

}  // namespace

ReliefSums::ReliefSums(const Space& space, std::vector<Weight> class_weights)
    : space_(space),
      class_weights_(std::move(class_weights)),
      total_weight_(std::accumulate(class_weights_.begin(), class_weights_.end(), Weight{0})),
      sums_({chance_groups + 1, space.width()}) {}

void ReliefSums::add(const Query& query, const double* query_point, ClassId label, double held,
                     const double* point) {
  const bool is_hit = query.label == label;
  const Weight neighbours = std::min(relief_neighbours, class_weights_[label] - is_hit);
  if (neighbours == 0) return;
  const double class_factor =
      is_hit ? -1
             : static_cast<double>(class_weights_[label]) /
                   static_cast<double>(total_weight_ - class_weights_[query.label]);
  const double factor = query.mass * class_factor / static_cast<double>(neighbours) * held;

  const std::size_t width = space_.width();
  double* __restrict const sums = &sums_(query.group, 0);
  for (std::size_t axis = 0; axis < width; ++axis) {
    const double apart = std::min(std::abs(query_point[axis] - point[axis]), 1.0);
    sums[axis] += (apart * factor + rounder) - rounder;
  }
}

Grid<double> ReliefSums::by_group(const Communicator& comm, std::size_t features) const {
  Grid<std::int64_t> units({chance_groups + 1, features});
  for (std::size_t group = 0; group <= chance_groups; ++group) {
    for (std::size_t axis = 0; axis < space_.features().size(); ++axis) {
      double sum = sums_(group, axis);
      if (axis < space_.flagged_axes()) sum += sums_(group, space_.first_flag() + axis);
      units(group, space_.features()[axis]) = std::llround(sum / unit);
    }
  }
  comm.sum_each(units.values);
  Grid<double> sums(units.shape);
  std::transform(units.values.begin(), units.values.end(), sums.values.begin(),
                 [](std::int64_t count) { return static_cast<double>(count) * unit; });
  return sums;
}

}  // namespace leanset
