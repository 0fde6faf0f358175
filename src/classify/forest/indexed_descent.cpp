// The trees of a small forest have few paths, and ask the same questions many times. So 512 rows go
// down a tree together, as a set of bits. The answers to every question are first made into such
// sets, as in a range-encoded bitmap index (Chan and Ioannidis, "Bitmap index design and
// evaluation", 1998). A split then costs two logical operations for all the rows, and a branch that
// no row takes is passed over. The votes are counted in binary, with a set for each digit.

#include "classify/forest/indexed_descent.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classify/forest/indexed_descent.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::forest::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using RowSets = IndexedDescent::RowSets;
using State = IndexedDescent::State;
using Visit = IndexedDescent::Visit;

constexpr std::size_t groups = IndexedDescent::groups;
using Words = hn::CappedTag<RowSet, groups>;

HWY_INLINE auto load(const RowSets& sets, std::size_t group) {
  return hn::Load(Words(), sets.of_group.data() + group);
}

HWY_INLINE void store(hn::Vec<Words> bits, RowSets& sets, std::size_t group) {
  hn::Store(bits, Words(), sets.of_group.data() + group);
}

HWY_INLINE bool has_any(hn::Vec<Words> bits) {
  return !hn::AllTrue(Words(), hn::Eq(bits, hn::Zero(Words())));
}

HWY_INLINE void unite(const RowSets& more, RowSets& sets) {
  for (std::size_t group = 0; group < groups; group += hn::Lanes(Words())) {
    store(hn::Or(load(sets, group), load(more, group)), sets, group);
  }
}

/// Says whether each side has any row.
HWY_INLINE std::pair<bool, bool> divide(const RowSets& rows, const RowSets& going_right,
                                        RowSets& left, RowSets& right) {
  auto any_left = hn::Zero(Words());
  auto any_right = any_left;
  for (std::size_t group = 0; group < groups; group += hn::Lanes(Words())) {
    const auto all = load(rows, group);
    const auto to_right = hn::And(all, load(going_right, group));
    const auto to_left = hn::Xor(all, to_right);
    store(to_left, left, group);
    store(to_right, right, group);
    any_left = hn::Or(any_left, to_left);
    any_right = hn::Or(any_right, to_right);
  }
  return {has_any(any_left), has_any(any_right)};
}

/// Adds 1 to the count of each row in the sets, and empties them.
HWY_INLINE void count_and_clear(RowSets& rows, std::span<RowSets> digits) {
  for (std::size_t group = 0; group < groups; group += hn::Lanes(Words())) {
    auto carry = load(rows, group);
    store(hn::Zero(Words()), rows, group);
    for (RowSets& digit : digits) {
      const auto before = load(digit, group);
      store(hn::Xor(before, carry), digit, group);
      carry = hn::And(before, carry);
    }
  }
}

void make_index(State& state, const PerRow<Level>* levels) {
  const std::size_t features = state.starts.size() - 1;
  for (std::size_t feature = 0; feature < features; ++feature) {
    const std::span sets =
        std::span(state.from_level)
            .subspan(state.starts[feature], state.starts[feature + 1] - state.starts[feature]);
    std::ranges::fill(sets, RowSets());
    // Going across the groups, no row need wait for the last one's word.
    for (std::size_t row = 0; row < group_rows; ++row) {
      for (std::size_t group = 0; group < groups; ++group) {
        const Level level = levels[group * features + feature].values[cell_of(row)];
        sets[rank_of(level)].of_group[group] |= RowSet{1} << row;
      }
    }
    for (std::size_t group = 0; group < groups; group += hn::Lanes(Words())) {
      auto higher = hn::Zero(Words());
      for (std::size_t rank = sets.size() - 1; rank > 0; --rank) {
        higher = hn::Or(higher, load(sets[rank], group));
        store(higher, sets[rank], group);
      }
    }
  }
}

/// Breadth first, so that one split seldom waits for another.
std::span<const Visit> find_leaves(State& state, const TreeView tree) {
  constexpr std::uint32_t visits_ahead = 8;
  const std::uint32_t* const starts = state.starts.data();
  const RowSets* const from_level = state.from_level.data();
  RowSets* const reached = state.reached.data();
  Visit* const splits = state.splits.data();
  Visit* const leaves = state.leaves.data();
  std::size_t split_count = 0;
  std::size_t leaf_count = 0;
  // A visit is written to both lists, and at most one grows, which needs no branch.
  const auto note = [&](Node node, std::uint32_t rows, std::size_t step) {
    splits[split_count] = {node, rows};
    leaves[leaf_count] = {node, rows};
    const std::size_t leaf_step = step & node / first_leaf;
    leaf_count += leaf_step;
    split_count += step - leaf_step;
  };
  const auto rows_above = [&](const Split& split) {
    return from_level + starts[split.feature] + rank_of(split.cut) + 1;
  };
  note(tree.root, 0, 1);
  for (std::uint32_t at = 0; at < split_count; ++at) {
    if (at + visits_ahead < split_count) {
      __builtin_prefetch(rows_above(tree.splits[splits[at + visits_ahead].node]));
    }
    const Split& split = tree.splits[splits[at].node];
    const RowSets& going_right = *rows_above(split);
    const std::uint32_t left = 2 * at + 1;
    const auto [has_left, has_right] =
        divide(reached[splits[at].rows], going_right, reached[left], reached[left + 1]);
    note(split.left, left, has_left ? 1 : 0);
    note(split.right, left + 1, has_right ? 1 : 0);
  }
  return {leaves, leaf_count};
}

/// Adds a group's counts for one class to its sums.
HWY_INLINE void add_counts(std::span<const RowSets> digits, std::size_t group,
                           PerRow<float>& sums) {
  const hn::CappedTag<float, group_rows> d;
  float place_value = 1;
  for (const RowSets& digit : digits) {
    const RowSet rows = digit.of_group[group];
    for (std::size_t row = 0; rows != 0 && row < group_rows; row += hn::Lanes(d)) {
      const RowSet bits = rows >> row;
      const auto has_row = hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&bits));
      const auto added = hn::IfThenElseZero(has_row, hn::Set(d, place_value));
      hn::Store(hn::Add(hn::Load(d, &sums.values[row]), added), d, &sums.values[row]);
    }
    place_value *= 2;
  }
}

}  // namespace

void add_indexed_votes(State& state, const PerRow<Level>* levels, PerRow<float>* sums) {
  make_index(state, levels);
  std::ranges::fill(state.counts, RowSets());
  const std::size_t classes = state.classes;
  const std::size_t digits = state.counts.size() / classes;
  const auto counts_of = [&](std::size_t label) {
    return std::span(state.counts).subspan(label * digits, digits);
  };
  const RowSets* const reached = state.reached.data();
  RowSets* const voting_for = state.voting_for.data();
  for (const TreeView& tree : state.trees) {
    for (const auto [leaf, rows] : find_leaves(state, tree)) {
      if (leaf < first_mixed_leaf) {
        unite(reached[rows], voting_for[leaf - first_leaf]);
        continue;
      }
      for (std::size_t group = 0; group < groups; ++group) {
        tree.add_shares(leaf, reached[rows].of_group[group], sums + group * classes);
      }
    }
    for (std::size_t label = 0; label < classes; ++label) {
      count_and_clear(voting_for[label], counts_of(label));
    }
  }
  for (std::size_t group = 0; group < groups; ++group) {
    for (std::size_t label = 0; label < classes; ++label) {
      add_counts(counts_of(label), group, sums[group * classes + label]);
    }
  }
}

}  // namespace leanset::forest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::forest {

HWY_EXPORT(add_indexed_votes);

IndexedDescent::IndexedDescent(const Parameters& forest, std::span<const TreeView> trees)
    : state_{.trees = trees, .classes = forest.classes, .starts = {0}} {
  for (const Axis& axis : forest.axes) {
    const std::size_t levels =
        std::max(axis.bounds.size(), rank_of(std::ranges::max(axis.levels)) + 1);
    state_.starts.push_back(state_.starts.back() + levels);
  }
  state_.from_level.resize(state_.starts.back());
  const std::size_t splits = std::ranges::max(forest.outlines, {}, &Trees::Outline::splits).splits;
  state_.reached.resize(2 * splits + 1);
  state_.reached.front().of_group.fill(~RowSet{0});
  state_.splits.resize(splits + 1);
  state_.leaves.resize(splits + 2);
  state_.voting_for.resize(forest.classes);
  state_.counts.resize(forest.classes * std::bit_width(trees.size()));
}

void IndexedDescent::add_votes(const PerRow<Level>* levels, PerRow<float>* sums) {
  HWY_DYNAMIC_DISPATCH(add_indexed_votes)(state_, levels, sums);
}

}  // namespace leanset::forest
#endif
