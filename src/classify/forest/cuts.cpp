// Finds the cut of least Gini impurity on eight features at once, one in each vector lane. Nothing
// is sorted. A small node compares every two rows, and a large one fills a histogram over its own
// range of levels. Rows come class by class, so one histogram serves all the classes in turn, and
// the cost grows with the classes in the node and not with those in the table.

#include "classify/forest/cuts.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classify/forest/cuts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::forest::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, features_at_once>;
using Ints = hn::Rebind<std::int32_t, Floats>;

constexpr std::size_t most_rows_for_every_cut = 16;
constexpr int most_bin_bits = 7;
constexpr std::size_t most_cuts = std::size_t{1} << most_bin_bits;

HWY_INLINE auto load_levels(const PerFeature<Level>& levels, std::size_t lane) {
  return hn::PromoteTo(Ints(), hn::LoadU(hn::Rebind<Level, Ints>(), &levels[lane]));
}

/// The two sides of each candidate cut, built up one class at a time. A side's weight times its
/// Gini impurity is 2 P / W, where P sums the products of the weights of every two classes. That
/// form has no difference of large numbers, so single precision finds one odd row in a million.
class Sides {
 public:
  /// The current class's weight: in each bin, or at and below each cut.
  alignas(32) PerFeature<float> histogram[most_cuts];

  explicit Sides(std::size_t cuts) : cuts_(cuts) {
    for (std::size_t cut = 0; cut < cuts; ++cut) {
      for (std::size_t lane = 0; lane < features_at_once; lane += hn::Lanes(d)) {
        hn::Store(hn::Zero(d), d, &histogram[cut][lane]);
      }
    }
  }

  template <bool in_bins>
  HWY_INLINE void add_class(float class_weight) {
    if (weight_ == 0) {
      fold<in_bins, true>(class_weight);
    } else {
      fold<in_bins, false>(class_weight);
    }
    weight_ += class_weight;
  }

  /// `level_of(cut, lane)` gives a cut's levels. One at or above `highest` parts nothing.
  HWY_INLINE Cuts best(const PerFeature<std::int32_t>& highest, auto level_of) const {
    Cuts cuts;
    const auto one = hn::Set(d, 1);
    for (std::size_t lane = 0; lane < features_at_once; lane += hn::Lanes(d)) {
      const auto top = hn::LoadU(Ints(), &highest[lane]);
      auto least = hn::Set(d, std::numeric_limits<float>::infinity());
      auto chosen = top;
      for (std::size_t cut = 0; cut < cuts_; ++cut) {
        const auto left = hn::Load(d, &left_[cut][lane]);
        const auto right = hn::Max(hn::Sub(hn::Set(d, weight_), left), one);
        const auto impurity = hn::Add(hn::Div(hn::Load(d, &left_pairs_[cut][lane]), left),
                                      hn::Div(hn::Load(d, &right_pairs_[cut][lane]), right));
        const auto level = level_of(cut, lane);
        const auto better = hn::And(hn::Lt(impurity, least), hn::RebindMask(d, hn::Lt(level, top)));
        least = hn::IfThenElse(better, impurity, least);
        chosen = hn::IfThenElse(hn::RebindMask(Ints(), better), level, chosen);
      }
      hn::StoreU(least, d, &cuts.impurity[lane]);
      hn::StoreU(chosen, Ints(), &cuts.level[lane]);
    }
    return cuts;
  }

 private:
  template <bool in_bins, bool is_first>
  HWY_INLINE void fold(float class_weight) {
    const auto zero = hn::Zero(d);
    const auto total = hn::Set(d, class_weight);
    const auto earlier = hn::Set(d, weight_);
    const std::size_t cuts = cuts_;
    for (std::size_t lane = 0; lane < features_at_once; lane += hn::Lanes(d)) {
      auto below = zero;
      for (std::size_t cut = 0; cut < cuts; ++cut) {
        const auto counted = hn::Load(d, &histogram[cut][lane]);
        hn::Store(zero, d, &histogram[cut][lane]);
        below = in_bins ? hn::Add(below, counted) : counted;
        auto left = zero;
        auto left_pairs = zero;
        auto right_pairs = zero;
        if constexpr (!is_first) {
          left = hn::Load(d, &left_[cut][lane]);
          left_pairs = hn::Add(hn::Load(d, &left_pairs_[cut][lane]), hn::Mul(below, left));
          right_pairs = hn::Add(hn::Load(d, &right_pairs_[cut][lane]),
                                hn::Mul(hn::Sub(total, below), hn::Sub(earlier, left)));
        }
        hn::Store(hn::Add(left, below), d, &left_[cut][lane]);
        hn::Store(left_pairs, d, &left_pairs_[cut][lane]);
        hn::Store(right_pairs, d, &right_pairs_[cut][lane]);
      }
    }
  }

  static constexpr Floats d{};
  std::size_t cuts_;
  float weight_ = 0;
  alignas(32) PerFeature<float> left_[most_cuts];
  alignas(32) PerFeature<float> left_pairs_[most_cuts];
  alignas(32) PerFeature<float> right_pairs_[most_cuts];
};

struct Range {
  PerFeature<std::int32_t> lowest;
  PerFeature<std::int32_t> highest;
};

Range gather(const Levels& levels, const PerFeature<std::uint32_t> features,
             std::span<const Entry> entries, PerFeature<Level>* HWY_RESTRICT gathered) {
  constexpr std::size_t rows_ahead = 12;
  const std::size_t stride = levels.axes.size();
  const Level* const cells = levels.cells.data();
  const auto [first, last] = std::ranges::minmax(features);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i + rows_ahead < entries.size()) {
      const Level* const ahead = cells + entries[i + rows_ahead].row * stride;
      __builtin_prefetch(ahead + first);
      __builtin_prefetch(ahead + (first + last) / 2);
      __builtin_prefetch(ahead + last);
    }
    const Level* const row = cells + entries[i].row * stride;
    for (std::size_t lane = 0; lane < features_at_once; ++lane)
      gathered[i][lane] = row[features[lane]];
  }

  Range range;
  for (std::size_t lane = 0; lane < features_at_once; lane += hn::Lanes(Ints())) {
    auto lowest = load_levels(gathered[0], lane);
    auto highest = lowest;
    for (std::size_t i = 1; i < entries.size(); ++i) {
      const auto level = load_levels(gathered[i], lane);
      lowest = hn::Min(lowest, level);
      highest = hn::Max(highest, level);
    }
    hn::StoreU(lowest, Ints(), &range.lowest[lane]);
    hn::StoreU(highest, Ints(), &range.highest[lane]);
  }
  return range;
}

/// Every row's own level is a candidate. Comparing all pairs takes no sort and no branch.
Cuts cut_at_rows(const NodeRows& node, const PerFeature<Level>* gathered, const Range& range) {
  const Floats d;
  const std::size_t rows = node.entries.size();
  Sides sides(rows);
  std::size_t i = 0;
  for (const ClassRun& run : node.runs) {
    float class_weight = 0;
    for (const std::size_t end = i + run.count; i < end; ++i) {
      class_weight += node.entries[i].weight;
      const auto weight = hn::Set(d, node.entries[i].weight);
      for (std::size_t lane = 0; lane < features_at_once; lane += hn::Lanes(d)) {
        const auto level = load_levels(gathered[i], lane);
        for (std::size_t cut = 0; cut < rows; ++cut) {
          const auto above = hn::RebindMask(d, hn::Gt(level, load_levels(gathered[cut], lane)));
          float* const histogram = &sides.histogram[cut][lane];
          hn::Store(hn::Add(hn::Load(d, histogram), hn::IfThenZeroElse(above, weight)), d,
                    histogram);
        }
      }
    }
    sides.add_class<false>(class_weight);
  }
  return sides.best(range.highest, [&](std::size_t cut, std::size_t lane)
                                       HWY_ATTR { return load_levels(gathered[cut], lane); });
}

/// Each feature's range is cut into bins whose width is a power of two.
Cuts cut_at_bins(const NodeRows& node, const PerFeature<Level>* gathered, const Range& range) {
  const Ints d;
  const int bin_bits = std::min<int>(std::bit_width(node.entries.size()), most_bin_bits);
  PerFeature<std::int32_t> shift;
  std::size_t bins = 0;
  for (std::size_t lane = 0; lane < features_at_once; ++lane) {
    const auto span = static_cast<std::uint32_t>(range.highest[lane] - range.lowest[lane]);
    shift[lane] = std::max(static_cast<int>(std::bit_width(span)) - bin_bits, 0);
    bins = std::max<std::size_t>(bins, (span >> shift[lane]) + 1);
  }

  constexpr std::size_t piece = 64;
  alignas(32) PerFeature<std::int32_t> bin_of[piece];
  Sides sides(bins);
  std::size_t i = 0;
  for (const ClassRun& run : node.runs) {
    double class_weight = 0;
    for (const std::size_t end = i + run.count; i < end;) {
      const std::size_t count = std::min(piece, end - i);
      for (std::size_t lane = 0; lane < features_at_once; lane += hn::Lanes(d)) {
        const auto lowest = hn::LoadU(d, &range.lowest[lane]);
        const auto shifts = hn::LoadU(d, &shift[lane]);
        for (std::size_t j = 0; j < count; ++j) {
          const auto bin = hn::Shr(hn::Sub(load_levels(gathered[i + j], lane), lowest), shifts);
          hn::Store(hn::ShiftLeft<std::countr_zero(features_at_once)>(bin), d, &bin_of[j][lane]);
        }
      }
      float* const histogram = sides.histogram[0].data();
      for (std::size_t j = 0; j < count; ++j, ++i) {
        const float weight = node.entries[i].weight;
        class_weight += weight;
        for (std::size_t lane = 0; lane < features_at_once; ++lane) {
          (histogram + lane)[bin_of[j][lane]] += weight;
        }
      }
    }
    sides.add_class<true>(static_cast<float>(class_weight));
  }
  return sides.best(range.highest, [&](std::size_t cut, std::size_t lane) HWY_ATTR {
    const auto width = hn::Shl(hn::Set(d, cut + 1), hn::LoadU(d, &shift[lane]));
    return hn::Add(hn::LoadU(d, &range.lowest[lane]), hn::Sub(width, hn::Set(d, 1)));
  });
}

}  // namespace

Cuts find_cuts(const Levels& levels, const PerFeature<std::uint32_t>& features,
               const NodeRows& node, PerFeature<Level>* gathered) {
  const Range range = gather(levels, features, node.entries, gathered);
  return node.entries.size() <= most_rows_for_every_cut ? cut_at_rows(node, gathered, range)
                                                        : cut_at_bins(node, gathered, range);
}

}  // namespace leanset::forest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::forest {

HWY_EXPORT(find_cuts);

Cuts best_cuts(const Levels& levels, const PerFeature<std::uint32_t>& features,
               const NodeRows& node, PerFeature<Level>* gathered) {
  return HWY_DYNAMIC_DISPATCH(find_cuts)(levels, features, node, gathered);
}

}  // namespace leanset::forest
#endif
