#include "classify/gaussian_nb/costs.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classify/gaussian_nb/costs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::gaussian_nb::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, class_lanes>;

constexpr std::size_t block_rows = 128;

/// `width` is a constant for the commonest class counts, which unrolls the loops over classes.
HWY_INLINE void add_terms(const Costs& costs, std::span<const std::uint32_t> slots, auto width,
                          double* HWY_RESTRICT sum) {
  static_assert(SparseRows::stride == 4);
  const Doubles d;
  const double* const terms = costs.terms.data();
  for (std::size_t c = 0; c < width; c += hn::Lanes(d)) {
    hn::StoreU(hn::LoadU(d, &costs.base[c]), d, sum + c);
  }
  for (std::size_t i = 0; i < slots.size(); i += SparseRows::stride) {
    std::array<const double*, SparseRows::stride> term;
    for (std::size_t j = 0; j < term.size(); ++j) term[j] = terms + slots[i + j] * width;
    for (std::size_t c = 0; c < width; c += hn::Lanes(d)) {
      const auto first = hn::Add(hn::LoadU(d, term[0] + c), hn::LoadU(d, term[1] + c));
      const auto second = hn::Add(hn::LoadU(d, term[2] + c), hn::LoadU(d, term[3] + c));
      hn::StoreU(hn::Add(hn::LoadU(d, sum + c), hn::Add(first, second)), d, sum + c);
    }
  }
}

template <class T>
HWY_INLINE void add_bell(const Costs::Bell& bell, const T* codes, std::span<const Row> rows,
                         auto width, double* HWY_RESTRICT sums) {
  const Doubles d;
  // Apart from the arithmetic, so that many look-ups in a large dictionary are under way at once.
  std::array<double, block_rows> values;
  const double* const numbers = bell.column->numbers.data();
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] = numbers[codes[rows[i]]];

  for (std::size_t c = 0; c < width; c += hn::Lanes(d)) {
    const auto mean = hn::LoadU(d, &bell.mean[c]);
    const auto slope = hn::LoadU(d, &bell.slope[c]);
    const auto offset = hn::LoadU(d, &bell.offset[c]);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto value = hn::Set(d, values[i]);
      const auto distance = hn::Mul(hn::Sub(value, mean), slope);
      const auto cost = hn::Add(offset, hn::Mul(distance, distance));
      double* const sum = sums + i * width + c;
      hn::StoreU(hn::Add(hn::LoadU(d, sum), hn::IfThenElseZero(hn::Eq(value, value), cost)), d,
                 sum);
    }
  }
}

void classify(const Costs& costs, const SparseRows& sparse, std::span<const Row> rows, auto width,
              ClassId* out) {
  std::vector<double> sums(block_rows * width);
  for (std::size_t first = 0; first < rows.size(); first += block_rows) {
    const auto block = rows.subspan(first, std::min(block_rows, rows.size() - first));
    for (std::size_t i = 0; i < block.size(); ++i) {
      add_terms(costs, sparse.of(block[i]), width, &sums[i * width]);
    }
    for (const auto& bell : costs.bells) {
      bell.column->codes.visit(
          [&](auto codes) HWY_ATTR { add_bell(bell, codes.data(), block, width, sums.data()); });
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      const double* const sum = &sums[i * width];
      double least = sum[0];
      std::size_t cheapest = 0;
      for (std::size_t c = 1; c < costs.classes; ++c) {
        cheapest += (c - cheapest) * (sum[c] < least);
        least = std::min(least, sum[c]);
      }
      *out++ = static_cast<ClassId>(cheapest);
    }
  }
}

}  // namespace

void classify_rows(const Costs& costs, const SparseRows& sparse, std::span<const Row> rows,
                   ClassId* out) {
  const std::size_t width = costs.base.size();
  if (width == 4)
    return classify(costs, sparse, rows, std::integral_constant<std::size_t, 4>(), out);
  if (width == 8)
    return classify(costs, sparse, rows, std::integral_constant<std::size_t, 8>(), out);
  classify(costs, sparse, rows, width, out);
}

}  // namespace leanset::gaussian_nb::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::gaussian_nb {

HWY_EXPORT(classify_rows);

std::vector<ClassId> cheapest_classes(const Costs& costs, const SparseRows& sparse,
                                      std::span<const Row> rows) {
  std::vector<ClassId> cheapest(rows.size());
  HWY_DYNAMIC_DISPATCH(classify_rows)(costs, sparse, rows, cheapest.data());
  return cheapest;
}

}  // namespace leanset::gaussian_nb
#endif
