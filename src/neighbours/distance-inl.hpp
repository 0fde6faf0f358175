// Included once for each vector target, so it has Highway's toggling guard.
#if defined(LEANSET_NEIGHBOURS_DISTANCE) == defined(HWY_TARGET_TOGGLE)
#ifdef LEANSET_NEIGHBOURS_DISTANCE
#undef LEANSET_NEIGHBOURS_DISTANCE
#else
#define LEANSET_NEIGHBOURS_DISTANCE
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>

#include "neighbours/tree.hpp"

HWY_BEFORE_NAMESPACE();
namespace leanset::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// What a difference on one axis adds to a distance.
template <Norm norm, class V>
HWY_INLINE V term(V difference) {
  if constexpr (norm == Norm::euclidean) return hn::Mul(difference, difference);
  return difference;
}

/// A bit for each lane.
template <class D>
HWY_INLINE std::uint64_t bits_of(D d, hn::Mask<D> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(d, mask, bytes.data());
  return std::bit_cast<std::uint64_t>(bytes);
}

/// The one definition of distance. It keeps four partial sums whatever the vector width.
template <Norm norm>
HWY_INLINE double distance(const Space& space, const double* a, const double* b) {
  const hn::CappedTag<double, Space::block> d;
  const std::size_t values = space.first_flag();
  const std::size_t flags = space.width() - values;
  const double* const caps = space.caps().data();
  double sums[Space::block];
  for (std::size_t lane = 0; lane < Space::block; lane += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    std::size_t axis = lane;
    for (; axis < values; axis += Space::block) {
      auto apart = hn::Abs(hn::Sub(hn::LoadU(d, a + axis), hn::LoadU(d, b + axis)));
      if (axis < flags) {
        const auto flag = hn::Sub(hn::LoadU(d, a + values + axis), hn::LoadU(d, b + values + axis));
        apart = hn::Add(apart, hn::Abs(flag));
      }
      sum = hn::Add(sum, term<norm>(hn::Min(apart, hn::LoadU(d, caps + axis))));
    }
    hn::StoreU(sum, d, sums + lane);
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// Measures the row at this place exactly, and offers it.
template <Norm norm>
HWY_INLINE void offer(const Tree& tree, Row place, const double* query, Nearest& nearest) {
  const double* const point = &tree.points[place * tree.space.width()];
  nearest.offer(
      {distance<norm>(tree.space, query, point), tree.weights[place], tree.rows[place], place});
}

/// A bound and a distance add their terms in different orders. This covers the difference.
inline constexpr double rounding_margin = 1 + 1e-10;

}  // namespace leanset::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
