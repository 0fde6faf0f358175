#pragma once

#include <span>
#include <vector>

#include "classify/forest/levels.hpp"

namespace leanset::forest {

/// Gives the cells of a conforming column their levels. The column must outlive it.
class LevelFinder {
 public:
  LevelFinder(const Axis& axis, const Column& column);
  void find(std::span<const Row> rows, Level* levels) const;

 private:
  Level search(Code code) const;

  const Column& column_;
  Level missing_level_;
  /// Only every 2^shift-th entry of a long dictionary of numbers is listed, so that a small model
  /// costs little on a large table. The others are searched for from there.
  int shift_ = 0;
  std::vector<Level> listed_;
  /// For that search: the highest code at each level or below it.
  std::vector<Code> last_codes_;
};

}  // namespace leanset::forest
