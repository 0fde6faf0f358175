#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "classify/forest/levels.hpp"
#include "classify/forest/node_rows.hpp"

namespace leanset::forest {

inline constexpr std::size_t most_features_at_once = 10;
inline constexpr std::size_t cuts_at_once = 16;

/// Ways to split a node. A cut is the highest level that goes left.
struct Candidates {
  /// [place in `features`, cut]
  alignas(32) std::array<std::array<Level, cuts_at_once>, most_features_at_once> cuts;
  std::span<const std::uint32_t> features;
  /// How many of each feature's cuts are in use: all of them, or the first half.
  std::size_t count;
};

/// The rows on which candidates are scored, class after class.
struct SearchRows {
  /// The weights must add up to no more than this.
  static constexpr Weight most_weight = std::numeric_limits<std::uint16_t>::max();

  struct Entry {
    const Level* levels;
    Weight weight;
  };
  std::span<Entry> entries;
  std::span<const ClassRun> runs;
};

/// A class's weight: in all, and on the left of each candidate.
struct ClassWeights {
  alignas(32) std::array<std::uint16_t, most_features_at_once * cuts_at_once> left;
  std::int32_t total;
};

struct BestCandidate {
  /// It rises with the fall in Gini impurity. It is negative if no candidate parts the rows.
  std::int32_t gain;
  /// Its feature's place in Candidates::features.
  std::uint16_t place;
  Level cut;
};

/// The first of those that lower the Gini impurity most. `scratch` has room for each class.
BestCandidate best_candidate(const Candidates& candidates, const SearchRows& rows,
                             ClassWeights* scratch);

}  // namespace leanset::forest
