#include "classify/forest/partition.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classify/forest/partition.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::forest::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using LevelLanes = hn::CappedTag<std::int32_t, partition_padding>;

/// [mask]: the lanes that it has.
constexpr auto lanes_of_mask = [] {
  std::array<std::array<std::uint8_t, partition_padding>, 1 << partition_padding> table{};
  for (std::size_t mask = 0; mask < table.size(); ++mask) {
    std::size_t count = 0;
    for (std::uint8_t lane = 0; lane < partition_padding; ++lane) {
      if ((mask >> lane & 1) != 0) table[mask][count++] = lane;
    }
  }
  return table;
}();

/// Writes the chosen rows at `end`, and returns their end. Highway's CompressStore does the same,
/// but in version 1.0 it copies its table to the stack at every call.
HWY_INLINE Row* append(const Row* rows, hn::Mask<LevelLanes> chosen, Row* end) {
  const LevelLanes d;
  const hn::Rebind<Row, LevelLanes> numbers;
  std::uint64_t mask = 0;
  hn::StoreMaskBits(d, chosen, reinterpret_cast<std::uint8_t*>(&mask));
  const auto lanes = hn::LoadU(hn::Rebind<std::uint8_t, LevelLanes>(), lanes_of_mask[mask].data());
  const auto order = hn::IndicesFromVec(numbers, hn::PromoteTo(d, lanes));
  hn::StoreU(hn::TableLookupLanes(hn::LoadU(numbers, rows), order), numbers, end);
  return end + std::popcount(mask);
}

}  // namespace

Level partition_rows(const NodeRows& node, const Level* levels, Level cut, NodeRows& left,
                     NodeRows& right) {
  const LevelLanes d;
  const hn::Rebind<Level, LevelLanes> narrow;
  const auto cuts = hn::Set(d, cut);
  const auto lowest = hn::Set(d, lowest_level);
  const auto highest = hn::Set(d, std::numeric_limits<Level>::max());
  auto highest_left = lowest;
  auto lowest_right = highest;
  const Row* const rows = node.rows.data();
  Row* left_end = left.rows.data();
  Row* right_end = right.rows.data();
  ClassRun* left_runs = left.runs.data();
  ClassRun* right_runs = right.runs.data();

  std::size_t first = 0;
  for (const ClassRun run : node.runs) {
    const Row* const left_start = left_end;
    const std::size_t end = first + run.count;
    for (std::size_t at = first; at < end; at += hn::Lanes(d)) {
      const auto in_run = hn::FirstN(d, std::min(end - at, hn::Lanes(d)));
      const auto level = hn::PromoteTo(d, hn::LoadU(narrow, levels + at));
      const auto goes_right = hn::And(in_run, hn::Gt(level, cuts));
      const auto goes_left = hn::Xor(in_run, goes_right);
      left_end = append(rows + at, goes_left, left_end);
      right_end = append(rows + at, goes_right, right_end);
      highest_left = hn::Max(highest_left, hn::IfThenElse(goes_left, level, lowest));
      lowest_right = hn::Min(lowest_right, hn::IfThenElse(goes_right, level, highest));
    }
    first = end;
    // An empty run is overwritten by the next, which needs no branch.
    const auto went_left = static_cast<std::uint32_t>(left_end - left_start);
    *left_runs = {went_left, run.label};
    *right_runs = {run.count - went_left, run.label};
    left_runs += went_left > 0 ? 1 : 0;
    right_runs += went_left < run.count ? 1 : 0;
  }

  left = {{left.rows.data(), left_end}, {left.runs.data(), left_runs}};
  right = {{right.rows.data(), right_end}, {right.runs.data(), right_runs}};
  const int below = hn::GetLane(hn::MaxOfLanes(d, highest_left));
  const int above = hn::GetLane(hn::MinOfLanes(d, lowest_right));
  return static_cast<Level>(below + (above - below) / 2);
}

}  // namespace leanset::forest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::forest {

HWY_EXPORT(partition_rows);

Level partition(const NodeRows& node, const Level* levels, Level cut, NodeRows& left,
                NodeRows& right) {
  return HWY_DYNAMIC_DISPATCH(partition_rows)(node, levels, cut, left, right);
}

}  // namespace leanset::forest
#endif
