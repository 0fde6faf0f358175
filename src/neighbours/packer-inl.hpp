// Included once for each vector target, so it has Highway's toggling guard.
#if defined(LEANSET_NEIGHBOURS_PACKER) == defined(HWY_TARGET_TOGGLE)
#ifdef LEANSET_NEIGHBOURS_PACKER
#undef LEANSET_NEIGHBOURS_PACKER
#else
#define LEANSET_NEIGHBOURS_PACKER
#endif

#include <hwy/highway.h>

#include <cstring>
#include <span>
#include <vector>

#include "neighbours/lattice.hpp"

HWY_BEFORE_NAMESPACE();
namespace leanset::HWY_NAMESPACE::sweeping {
namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::CappedTag<std::int32_t, 16>;
using V = hn::Vec<Wide>;

// A 32-bit word holds two of a point's integers, except where a vector has a single lane.
#if HWY_TARGET == HWY_SCALAR
using Narrow = hn::Rebind<std::int16_t, Wide>;
inline constexpr std::size_t per_word = 1;
HWY_INLINE hn::Vec<Narrow> narrow(V words) {
  return hn::DemoteTo(Narrow(), words);
}
HWY_INLINE V minima(V a, V b) {
  return hn::Min(a, b);
}
HWY_INLINE std::int32_t word_at(const std::int16_t* integers) {
  return *integers;
}
#else
using Narrow = hn::Repartition<std::int16_t, Wide>;
inline constexpr std::size_t per_word = 2;
HWY_INLINE hn::Vec<Narrow> narrow(V words) {
  return hn::BitCast(Narrow(), words);
}
HWY_INLINE V minima(V a, V b) {
  return hn::BitCast(Wide(), hn::Min(narrow(a), narrow(b)));
}
HWY_INLINE std::int32_t word_at(const std::int16_t* integers) {
  std::int32_t word = 0;
  std::memcpy(&word, integers, sizeof word);
  return word;
}
#endif

/// For each word, the sum of the products of its integers.
HWY_INLINE V products(hn::Vec<Narrow> a, hn::Vec<Narrow> b) {
  V odd = hn::Zero(Wide());
  const V even = hn::ReorderWidenMulAccumulate(Wide(), a, b, hn::Zero(Wide()), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
}

/// Lays rounded points out in words: their integers, then their nominal codes.
class Packer {
 public:
  explicit Packer(const Space& space)
      : lattice(space),
        numeric_words(lattice.width() / per_word),
        words(numeric_words + space.features().size() - space.numeric_axes()),
        group_rows(2 * hn::Lanes(Wide())),
        group_words((words + 1) * group_rows),
        space_(space),
        integers_(lattice.width()) {}

  /// A query's words go `stride` apart.
  Lattice::Query pack_query(const double* point, std::int32_t* out, std::size_t stride) {
    const Lattice::Query query = lattice.round_query(point, integers_.data());
    pack(point, out, stride);
    return query;
  }

  /// As [group, word, row in the group], with a first word for the row's own part of an affinity.
  void pack_rows(std::span<const double> points, std::int32_t* groups) {
    for (std::size_t row = 0; row * space_.width() < points.size(); ++row) {
      const double* const point = &points[row * space_.width()];
      std::int32_t* const out = groups + row / group_rows * group_words + row % group_rows;
      *out = -(lattice.round_row(point, integers_.data()) / 2);
      pack(point, out + group_rows, group_rows);
    }
  }

  const Lattice lattice;
  const std::size_t numeric_words;
  const std::size_t words;
  const std::size_t group_rows;
  const std::size_t group_words;

 private:
  void pack(const double* point, std::int32_t* out, std::size_t stride) const {
    for (std::size_t word = 0; word < numeric_words; ++word, out += stride) {
      *out = word_at(&integers_[word * per_word]);
    }
    const double* code = point + space_.numeric_axes();
    for (std::size_t word = numeric_words; word < words; ++word, out += stride) {
      *out = static_cast<Code>(*code++);
    }
  }

  const Space& space_;
  std::vector<std::int16_t> integers_;
};

}  // namespace leanset::HWY_NAMESPACE::sweeping
HWY_AFTER_NAMESPACE();

#endif
