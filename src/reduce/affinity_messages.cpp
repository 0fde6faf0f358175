#include "reduce/affinity_messages.hpp"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reduce/affinity_messages.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The two update rules of Frey and Dueck (2007), for similarities s, responsibilities r and
// availabilities a. Both are applied to one row while it is in the cache. The availabilities need
// the column sums of r, so those are gathered for the next pass. Lanes never add to each other, so
// the result is the same at any vector width.

HWY_BEFORE_NAMESPACE();
namespace leanset::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, AffinityMessages::lanes>;
using Vector = hn::Vec<Floats>;

HWY_INLINE Vector damp(Vector old_value, Vector new_value) {
  return hn::Add(hn::Mul(hn::Set(Floats(), AffinityMessages::damping), old_value),
                 hn::Mul(hn::Set(Floats(), 1 - AffinityMessages::damping), new_value));
}

/// a(i, k) = min(0, support(k) - max(0, r(i, k))), and a(k, k) = support(k) - r(k, k).
HWY_INLINE void renew_availabilities(std::size_t row, std::size_t width, const float* support,
                                     const float* r, float* HWY_RESTRICT a) {
  const Floats d;
  const auto zero = hn::Zero(d);
  const float own = hn::GetLane(damp(hn::Set(d, a[row]), hn::Set(d, support[row] - r[row])));
  for (std::size_t k = 0; k < width; k += hn::Lanes(d)) {
    const auto others = hn::Sub(hn::LoadU(d, support + k), hn::Max(hn::LoadU(d, r + k), zero));
    hn::StoreU(damp(hn::LoadU(d, a + k), hn::Min(others, zero)), d, a + k);
  }
  a[row] = own;
}

/// r(i, k) = s(i, k) - the best a(i, j) + s(i, j) of any other candidate j.
HWY_INLINE void renew_responsibilities(std::size_t row, std::size_t width, const float* s,
                                       const float* a, float* HWY_RESTRICT r,
                                       float* HWY_RESTRICT support) {
  const Floats d;
  const auto lowest = hn::Set(d, std::numeric_limits<float>::lowest());
  auto firsts = lowest;
  auto seconds = lowest;
  for (std::size_t k = 0; k < width; k += hn::Lanes(d)) {
    const auto offer = hn::Add(hn::LoadU(d, a + k), hn::LoadU(d, s + k));
    seconds = hn::Max(seconds, hn::Min(firsts, offer));
    firsts = hn::Max(firsts, offer);
  }
  const auto best = hn::MaxOfLanes(d, firsts);
  const auto holds_best = hn::Eq(firsts, best);
  const auto runner_up = hn::CountTrue(d, holds_best) > 1
                             ? best
                             : hn::MaxOfLanes(d, hn::IfThenElse(holds_best, seconds, firsts));

  const float own_support = support[row];
  for (std::size_t k = 0; k < width; k += hn::Lanes(d)) {
    const auto similarity = hn::LoadU(d, s + k);
    const auto is_best = hn::Eq(hn::Add(hn::LoadU(d, a + k), similarity), best);
    const auto renewed =
        damp(hn::LoadU(d, r + k), hn::Sub(similarity, hn::IfThenElse(is_best, runner_up, best)));
    hn::StoreU(renewed, d, r + k);
    hn::StoreU(hn::Add(hn::LoadU(d, support + k), hn::Max(renewed, hn::Zero(d))), d, support + k);
  }
  support[row] = own_support + r[row];
}

}  // namespace

void pass_affinity_messages(AffinityMessages& messages) {
  const std::size_t width = messages.width;
  std::vector<float> support(width);
  for (std::size_t row = 0; row < messages.rows; ++row) {
    float* const r = &messages.responsibilities[row * width];
    float* const a = &messages.availabilities[row * width];
    renew_availabilities(row, width, messages.support.data(), r, a);
    renew_responsibilities(row, width, &messages.similarities[row * width], a, r, support.data());
  }
  messages.support.swap(support);
}

}  // namespace leanset::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset {

HWY_EXPORT(pass_affinity_messages);

void pass_messages(AffinityMessages& messages) {
  HWY_DYNAMIC_DISPATCH(pass_affinity_messages)(messages);
}

}  // namespace leanset
#endif
