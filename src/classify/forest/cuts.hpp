#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "classify/forest/levels.hpp"

namespace leanset::forest {

/// The features that are tried at once, one in each vector lane. Lanes never mix, so the result
/// is the same on any vector width.
inline constexpr std::size_t features_at_once = 8;
template <class T>
using PerFeature = std::array<T, features_at_once>;

/// A row of the bootstrap.
struct Entry {
  std::uint32_t row;
  float weight;
};

struct ClassRun {
  std::uint32_t count;
  ClassId label;
};

/// The rows that reach a node, class after class.
struct NodeRows {
  std::span<const Entry> entries;
  std::span<const ClassRun> runs;
};

struct Cuts {
  /// Half the weighted Gini impurity of the two sides. Infinite if the feature is constant here.
  PerFeature<float> impurity;
  /// The highest level that goes left.
  PerFeature<std::int32_t> level;
};

/// Each feature's best cut. A small node tries every cut; a larger one tries evenly spaced levels
/// between its own lowest and highest, so the cuts grow finer as the tree descends. Leaves the
/// entries' levels in `gathered`.
Cuts best_cuts(const Levels& levels, const PerFeature<std::uint32_t>& features,
               const NodeRows& node, PerFeature<Level>* gathered);

}  // namespace leanset::forest
