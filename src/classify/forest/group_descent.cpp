// Sixty-four rows go down a tree together, as a set of bits. A split compares all their levels with
// its cut in a few vector operations, and a branch that no row takes is passed over. Several trees
// are walked at once, breadth first, so that one split seldom waits for another.

#include "classify/forest/group_descent.hpp"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classify/forest/group_descent.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::forest::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Visit = GroupDescent::Visit;

HWY_INLINE RowSet rows_above(const PerRow<Level>& levels, Level cut) {
  RowSet above = 0;
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t row = 0; row < group_rows; ++row) {
    above |= RowSet{levels.values[cell_of(row)] > cut} << row;
  }
#else
  const hn::CappedTag<Level, group_rows / 2> d;
  const hn::Repartition<std::int8_t, decltype(d)> bytes;
  const auto cuts = hn::Set(d, cut);
  for (std::size_t row = 0; row < group_rows; row += hn::Lanes(bytes)) {
    const auto even = hn::Gt(hn::Load(d, &levels.values[cell_of(row)]), cuts);
    const auto odd = hn::Gt(hn::Load(d, &levels.values[cell_of(row + 1)]), cuts);
    const auto both = hn::OddEven(hn::BitCast(bytes, hn::VecFromMask(d, odd)),
                                  hn::BitCast(bytes, hn::VecFromMask(d, even)));
    RowSet bits = 0;
    hn::StoreMaskBits(bytes, hn::MaskFromVec(both), reinterpret_cast<std::uint8_t*>(&bits));
    above |= bits << row;
  }
#endif
  return above;
}

/// Adds 1 to a row's sum for each set that has it, and empties the sets.
HWY_INLINE void count_and_clear(std::span<RowSet, GroupDescent::most_trees> sets,
                                PerRow<float>& sums) {
  const hn::CappedTag<std::int8_t, group_rows> d;
  PerRow<std::int8_t> counts;
  for (std::size_t row = 0; row < group_rows; row += hn::Lanes(d)) {
    auto count = hn::Zero(d);
    for (const RowSet set : sets) {
      const RowSet bits = set >> row;
      const auto has_row = hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&bits));
      count = hn::Sub(count, hn::VecFromMask(d, has_row));
    }
    hn::Store(count, d, &counts.values[row]);
  }
  for (std::size_t row = 0; row < group_rows; ++row) sums.values[row] += counts.values[row];
  std::ranges::fill(sets, 0);
}

}  // namespace

/// Returns the number of leaves that it has listed.
std::size_t find_leaves(std::span<const TreeView> trees, const PerRow<Level>* levels, RowSet rows,
                        std::vector<Visit>& splits, std::vector<Visit>& leaves) {
  // The rows that share a visit are at no other, so a level of the trees has at most so many.
  constexpr std::size_t widest = GroupDescent::most_trees * group_rows + 1;
  // Large trees do not fit the nearer caches, so a split is asked for some visits before its turn.
  constexpr std::ptrdiff_t visits_ahead = 16;
  splits.resize(2 * widest);
  leaves.resize(widest);
  Visit* current = splits.data();
  Visit* next = current + widest;
  Visit* next_end = next;
  Visit* leaves_end = leaves.data();
  // A visit is written to both lists, and at most one grows, which needs no branch.
  const auto note = [&](RowSet reaching, std::uint64_t tree_bits, Node node) {
    *next_end = {reaching, tree_bits | node};
    *leaves_end = {reaching, tree_bits | node};
    const std::size_t step = reaching != 0 ? 1 : 0;
    const std::size_t leaf_step = step & node / first_leaf;
    leaves_end += leaf_step;
    next_end += step - leaf_step;
  };
  const auto split_of = [&](const Visit& visit) {
    return trees[visit.place >> 32].splits + static_cast<Node>(visit.place);
  };
  for (std::size_t tree = 0; tree < trees.size(); ++tree) note(rows, tree << 32, trees[tree].root);
  while (next_end != next) {
    std::swap(current, next);
    const Visit* const end = std::exchange(next_end, next);
    for (const Visit* visit = current; visit != end; ++visit) {
      if (end - visit > visits_ahead) __builtin_prefetch(split_of(visit[visits_ahead]));
      const auto [reaching, place] = *visit;
      const auto node = static_cast<Node>(place);
      const Split& split = *split_of(*visit);
      const RowSet right = reaching & rows_above(levels[split.feature], split.cut);
      note(reaching ^ right, place - node, split.left);
      note(right, place - node, split.right);
    }
  }
  return leaves_end - leaves.data();
}

void count_votes(std::span<RowSet> voting_for, PerRow<float>* sums) {
  constexpr std::size_t trees = GroupDescent::most_trees;
  for (std::size_t label = 0; label * trees < voting_for.size(); ++label) {
    const auto sets = voting_for.subspan(label * trees).first<trees>();
    RowSet any = 0;
    for (const RowSet set : sets) any |= set;
    if (any != 0) count_and_clear(sets, sums[label]);
  }
}

}  // namespace leanset::forest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::forest {

HWY_EXPORT(find_leaves);
HWY_EXPORT(count_votes);

void GroupDescent::add_votes(std::span<const TreeView> trees, const PerRow<Level>* levels,
                             std::size_t rows, PerRow<float>* sums) {
  const RowSet all = ~RowSet{0} >> (group_rows - rows);
  const std::size_t leaves =
      HWY_DYNAMIC_DISPATCH(find_leaves)(trees, levels, all, splits_, leaves_);
  for (const Visit& leaf : std::span(leaves_).first(leaves)) {
    const auto node = static_cast<Node>(leaf.place);
    const std::size_t tree = leaf.place >> 32;
    if (node < first_mixed_leaf) [[likely]] {
      voting_for_[(node - first_leaf) * most_trees + tree] |= leaf.rows;
    } else {
      trees[tree].add_shares(node, leaf.rows, sums);
    }
  }
  HWY_DYNAMIC_DISPATCH(count_votes)(voting_for_, sums);
}

}  // namespace leanset::forest
#endif
