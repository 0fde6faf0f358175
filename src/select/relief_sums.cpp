#include "select/relief_sums.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "select/relief_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void add_differences(const double* query, const double* point, double times,
                     std::span<double> sums) {
  const hn::CappedTag<double, Space::block> d;
  // Doubles between 4 and 8 are 2^-50 apart, so adding and subtracting 6 rounds to that unit.
  const auto rounder = hn::Set(d, 6);
  for (std::size_t axis = 0; axis < sums.size(); axis += hn::Lanes(d)) {
    const auto apart = hn::Abs(hn::Sub(hn::LoadU(d, query + axis), hn::LoadU(d, point + axis)));
    const auto term = hn::Mul(hn::Min(apart, hn::Set(d, 1)), hn::Set(d, times));
    const auto rounded = hn::Sub(hn::Add(term, rounder), rounder);
    hn::StoreU(hn::Add(hn::LoadU(d, &sums[axis]), rounded), d, &sums[axis]);
  }
}

}  // namespace leanset::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset {

HWY_EXPORT(add_differences);

ReliefSums::ReliefSums(const Space& space, std::vector<Weight> class_weights)
    : space_(space),
      class_weights_(std::move(class_weights)),
      total_weight_(std::accumulate(class_weights_.begin(), class_weights_.end(), Weight{0})),
      sums_({chance_groups + 1, space.width()}) {}

double ReliefSums::factor(const Query& query, ClassId label) const {
  const bool is_hit = query.label == label;
  const Weight k = std::min(relief_neighbours, class_weights_[label] - is_hit);
  if (k == 0) return 0;
  const double class_factor =
      is_hit ? -1
             : static_cast<double>(class_weights_[label]) /
                   static_cast<double>(total_weight_ - class_weights_[query.label]);
  return query.mass * class_factor / static_cast<double>(k);
}

void ReliefSums::add(const Query& query, const double* query_point, const double* point,
                     double times) {
  HWY_DYNAMIC_DISPATCH(add_differences)(query_point, point, times, sums_.slice(query.group));
}

Grid<double> ReliefSums::by_group(const Communicator& comm, std::size_t features) const {
  constexpr double unit = 0x1p-50;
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
#endif
