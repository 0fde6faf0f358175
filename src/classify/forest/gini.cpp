// Scores sixteen cuts of a feature at once, one in each vector lane. A row's level is compared with
// them all, and its weight is added in the lanes where it goes left. So nothing is sorted and no
// histogram is filled. Lanes never mix, and the result is the same at any vector width.

#include "classify/forest/gini.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classify/forest/gini.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::forest::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// The low bits of a gain hold its candidate's number, so that one maximum finds both.
constexpr std::int32_t number_mask = 0xff;
static_assert(most_features_at_once * cuts_at_once <= number_mask);

using CutLanes = hn::CappedTag<Level, cuts_at_once>;
using Ints = hn::CappedTag<std::int32_t, cuts_at_once / 2>;

/// The weight, in the lanes whose cut sends the level left.
HWY_INLINE auto going_left(Level level, const Level* cuts, Weight weight) {
  const CutLanes d;
  return hn::IfThenZeroElse(hn::Gt(hn::Set(d, level), hn::Load(d, cuts)),
                            hn::Set(d, static_cast<Level>(weight)));
}

/// The features are a pack of parameters, so that their sums stay in registers.
template <std::size_t... places>
HWY_INLINE void weigh_class(const Candidates& candidates, std::size_t lane,
                            std::span<const SearchRows::Entry> entries, ClassWeights& weights,
                            auto... left) {
  const std::size_t features[]{candidates.features[places]...};
  Weight total = 0;
  for (const auto& [levels, weight] : entries) {
    total += weight;
    ((left = hn::Add(left,
                     going_left(levels[features[places]], &candidates.cuts[places][lane], weight))),
     ...);
  }
  const hn::RebindToUnsigned<CutLanes> d;
  (hn::Store(hn::BitCast(d, left), d, &weights.left[places * cuts_at_once + lane]), ...);
  weights.total = static_cast<std::int32_t>(total);
}

/// Adds one place after another until there is one for each feature.
template <std::size_t... places>
HWY_INLINE void weigh_classes(const Candidates& candidates, const SearchRows& rows,
                              ClassWeights* weights) {
  if constexpr (sizeof...(places) < most_features_at_once) {
    if (sizeof...(places) < candidates.features.size()) {
      return weigh_classes<places..., sizeof...(places)>(candidates, rows, weights);
    }
  }
  const SearchRows::Entry* first = rows.entries.data();
  for (const ClassRun run : rows.runs) {
    for (std::size_t lane = 0; lane < cuts_at_once; lane += hn::Lanes(CutLanes())) {
      weigh_class<places...>(candidates, lane, {first, run.count}, *weights,
                             (static_cast<void>(places), hn::Zero(CutLanes()))...);
    }
    first += run.count;
    ++weights;
  }
}

/// A node's weight W times its Gini impurity is 2 P / W, where P sums the products of the weights
/// of every two classes. Both sums are exact, and the quotient has no difference of large numbers.
HWY_INLINE void add_class(hn::Vec<Ints> added, hn::Vec<Ints>& weight, hn::Vec<Ints>& pairs) {
  pairs = hn::Add(pairs, hn::Mul(weight, added));
  weight = hn::Add(weight, added);
}

HWY_INLINE auto to_float(hn::Vec<Ints> whole) {
  return hn::ConvertTo(hn::RebindToFloat<Ints>(), whole);
}

/// The fall from the node's `impurity` for the candidates from `first` on, as the bits of a float,
/// which rise with it. A cut with an empty side gets -1.
HWY_INLINE auto gains_of(std::span<const ClassWeights> classes, std::size_t first, auto impurity) {
  const Ints d;
  const auto zero = hn::Zero(d);
  auto left = zero;
  auto right = zero;
  auto left_pairs = zero;
  auto right_pairs = zero;
  for (const ClassWeights& weights : classes) {
    const auto own =
        hn::PromoteTo(d, hn::Load(hn::Rebind<std::uint16_t, Ints>(), &weights.left[first]));
    add_class(own, left, left_pairs);
    add_class(hn::Sub(hn::Set(d, weights.total), own), right, right_pairs);
  }
  const auto both = hn::Mul(left, right);
  const auto is_empty = hn::VecFromMask(d, hn::Eq(both, zero));
  const auto after = hn::Div(hn::Add(hn::Mul(to_float(left_pairs), to_float(right)),
                                     hn::Mul(to_float(right_pairs), to_float(left))),
                             to_float(hn::Or(both, is_empty)));
  return hn::Or(hn::Max(hn::BitCast(d, hn::Sub(impurity, after)), zero), is_empty);
}

}  // namespace

BestCandidate find_best_candidate(const Candidates& candidates, const SearchRows& rows,
                                  ClassWeights* scratch) {
  weigh_classes<0>(candidates, rows, scratch);
  const std::span<const ClassWeights> classes(scratch, rows.runs.size());

  const Ints d;
  auto weight = hn::Zero(d);
  auto pairs = weight;
  for (const ClassWeights& weights : classes) add_class(hn::Set(d, weights.total), weight, pairs);
  const auto impurity = hn::Div(to_float(pairs), to_float(weight));

  const auto mask = hn::Set(d, number_mask);
  auto best = hn::Set(d, -1);
  for (std::size_t cut = 0; cut < candidates.count; cut += hn::Lanes(d)) {
    auto numbers = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<int>(cut)));
    for (std::size_t place = 0; place < candidates.features.size(); ++place) {
      const auto gains = gains_of(classes, place * cuts_at_once + cut, impurity);
      best = hn::Max(best, hn::Xor(hn::Or(gains, mask), numbers));
      numbers = hn::Add(numbers, hn::Set(d, cuts_at_once));
    }
  }
  const std::int32_t found = hn::GetLane(hn::MaxOfLanes(d, best));
  const std::uint32_t number = ~found & number_mask;
  const auto place = static_cast<std::uint16_t>(number / cuts_at_once);
  return {found & ~number_mask, place, candidates.cuts[place][number % cuts_at_once]};
}

}  // namespace leanset::forest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::forest {

HWY_EXPORT(find_best_candidate);

BestCandidate best_candidate(const Candidates& candidates, const SearchRows& rows,
                             ClassWeights* scratch) {
  return HWY_DYNAMIC_DISPATCH(find_best_candidate)(candidates, rows, scratch);
}

}  // namespace leanset::forest
#endif
