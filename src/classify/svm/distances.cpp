#include "classify/svm/distances.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classify/svm/distances.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::svm::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

RowValues measure_block(const PointBlock& block, const Points& points, std::size_t point) {
  const hn::CappedTag<double, block_rows> d;
  const float* const x = points.dense_of(point);
  const auto slots = points.slots_of(point);
  RowValues distances;
  for (std::size_t i = 0; i < block_rows; i += hn::Lanes(d)) {
    // Between one-hot parts: the ones of both, less twice those that they share.
    auto sum = hn::LoadU(d, &block.ones[i]);
    for (std::size_t j = 0; j < slots.size(); ++j) {
      if (slots[j] == points.dimensions) continue;
      const auto is_shared = hn::Eq(hn::LoadU(d, &block.slots[j][i]), hn::Set(d, slots[j]));
      sum = hn::Add(sum, hn::IfThenElse(is_shared, hn::Set(d, -1), hn::Set(d, 1)));
    }
    hn::StoreU(sum, d, &distances[i]);
  }
  for (std::size_t j = 0; j < points.numerics; ++j) {
    const auto value = hn::Set(d, x[j]);
    const double* const column = block.numerics[j].data();
    for (std::size_t i = 0; i < block_rows; i += hn::Lanes(d)) {
      const auto gap = hn::Sub(hn::LoadU(d, column + i), value);
      hn::StoreU(hn::Add(hn::LoadU(d, &distances[i]), hn::Mul(gap, gap)), d, &distances[i]);
    }
  }
  return distances;
}

}  // namespace leanset::svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::svm {

HWY_EXPORT(measure_block);

PointBlock::PointBlock(const Points& rows, std::size_t first)
    : numerics(rows.numerics), slots(rows.nominals) {
  for (std::size_t i = 0; i < block_rows && first + i < rows.count; ++i) {
    for (std::size_t j = 0; j < rows.numerics; ++j) numerics[j][i] = rows.dense_of(first + i)[j];
    for (std::size_t j = 0; j < rows.nominals; ++j) {
      const std::uint32_t slot = rows.slots_of(first + i)[j];
      slots[j][i] = slot;
      ones[i] += slot != rows.dimensions;
    }
  }
}

RowValues PointBlock::squared_distances(const Points& points, std::size_t point) const {
  return HWY_DYNAMIC_DISPATCH(measure_block)(*this, points, point);
}

}  // namespace leanset::svm
#endif
