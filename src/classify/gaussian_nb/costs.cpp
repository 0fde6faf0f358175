// The inner loop of Gaussian Naive Bayes. Tabulated terms are added a row at a time, with a class
// in each vector lane. The sums are then transposed, and the other features are computed with a row
// in each lane, which wastes no lane when the classes are few. Lanes never mix, so the sums are the
// same at any vector width.

#include "classify/gaussian_nb/costs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "classify/cells.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classify/gaussian_nb/costs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::gaussian_nb::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, class_lanes>;

constexpr std::size_t block_rows = 256;
/// A number for each row of a block.
using RowValues = std::array<double, block_rows>;

/// Sums the base and the terms of `count` vectors of classes, from class `first` on, in registers.
/// `sums` is [class][row].
template <std::size_t count>
HWY_INLINE void add_terms(const Costs& costs, const SparseRows& sparse, std::span<const Row> rows,
                          std::size_t first, RowValues* HWY_RESTRICT sums) {
  static_assert(SparseRows::stride == 4);
  const Doubles d;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t width = costs.base.size();
  const double* const base = &costs.base[first];
  const double* const terms = &costs.terms[first];
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto slots = sparse.of(rows[i]);
    auto sum0 = hn::LoadU(d, base);
    auto sum1 = count > 1 ? hn::LoadU(d, base + lanes) : sum0;
    auto sum2 = count > 2 ? hn::LoadU(d, base + 2 * lanes) : sum0;
    for (std::size_t j = 0; j < slots.size(); j += SparseRows::stride) {
      const auto four_terms = [&](std::size_t lane) HWY_ATTR {
        const auto term = [&](std::size_t k)
                              HWY_ATTR { return hn::Load(d, terms + slots[j + k] * width + lane); };
        return hn::Add(hn::Add(term(0), term(1)), hn::Add(term(2), term(3)));
      };
      sum0 = hn::Add(sum0, four_terms(0));
      if constexpr (count > 1) sum1 = hn::Add(sum1, four_terms(lanes));
      if constexpr (count > 2) sum2 = hn::Add(sum2, four_terms(2 * lanes));
    }
    alignas(32) std::array<double, 3 * class_lanes> row;
    hn::Store(sum0, d, row.data());
    hn::Store(sum1, d, &row[lanes]);
    hn::Store(sum2, d, &row[2 * lanes]);
    for (std::size_t c = 0; c < count * lanes; ++c) sums[first + c][i] = row[c];
  }
}

void start_sums(const Costs& costs, const SparseRows& sparse, std::span<const Row> rows,
                RowValues* sums) {
  const std::size_t lanes = hn::Lanes(Doubles());
  for (std::size_t c = 0; c < costs.classes; c += 3 * lanes) {
    if (costs.classes - c > 2 * lanes) {
      add_terms<3>(costs, sparse, rows, c, sums);
    } else if (costs.classes - c > lanes) {
      add_terms<2>(costs, sparse, rows, c, sums);
    } else {
      add_terms<1>(costs, sparse, rows, c, sums);
    }
  }
}

HWY_INLINE void add_gaussian(const Costs::GaussianTerm& term, std::size_t classes,
                             std::span<const Row> rows, RowValues* HWY_RESTRICT sums) {
  const hn::CappedTag<double, block_rows> d;
  alignas(64) RowValues values;
  std::fill(values.begin() + rows.size(), values.end(), 0);
  for_each_number(*term.column, rows, [&](std::size_t i, double value) { values[i] = value; });
  const std::size_t end = rows.size();
  // One NaN makes the sum NaN. So may an overflow, which only costs time.
  auto total = hn::Zero(d);
  for (std::size_t i = 0; i < end; i += hn::Lanes(d))
    total = hn::Add(total, hn::Load(d, &values[i]));
  const bool has_missing = !hn::AllTrue(d, hn::Eq(total, total));

  for (std::size_t c = 0; c < classes; ++c) {
    const auto mean = hn::Set(d, term.gaussian->mean[c]);
    const auto slope = hn::Set(d, term.gaussian->slope[c]);
    // The base has the offset, which a missing value must not pay.
    const auto if_missing = hn::Set(d, -term.gaussian->offset[c]);
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < end; i += hn::Lanes(d)) {
      const auto value = hn::Load(d, &values[i]);
      const auto distance = hn::Mul(hn::Sub(value, mean), slope);
      auto cost = hn::Mul(distance, distance);
      if (has_missing) cost = hn::IfThenElse(hn::Eq(value, value), cost, if_missing);
      hn::Store(hn::Add(hn::Load(d, &sums[c][i]), cost), d, &sums[c][i]);
    }
  }
}

HWY_INLINE RowValues cheapest(const Costs& costs, const RowValues* sums) {
  const hn::CappedTag<double, block_rows> d;
  RowValues labels;
  for (std::size_t i = 0; i < block_rows; i += hn::Lanes(d)) {
    auto least = hn::Set(d, std::numeric_limits<double>::infinity());
    auto label = hn::Set(d, costs.first_class);
    for (std::size_t c = 0; c < costs.classes; ++c) {
      const auto sum = hn::Load(d, &sums[c][i]);
      const auto is_less = hn::Lt(sum, least);
      label = hn::IfThenElse(is_less, hn::Set(d, c), label);
      least = hn::IfThenElse(is_less, sum, least);
    }
    hn::StoreU(label, d, &labels[i]);
  }
  return labels;
}

}  // namespace

void classify_rows(const Costs& costs, const SparseRows& sparse, std::span<const Row> rows,
                   ClassId* out) {
  // A feature is added to several blocks in turn, which finds more of its dictionary in the cache.
  constexpr std::size_t most_blocks = 8;
  const std::size_t width = costs.base.size();
  const std::size_t blocks = costs.gaussian_terms.empty() ? 1 : most_blocks;
  const auto memory = allocate_aligned<double>(blocks * width * block_rows);
  std::fill_n(memory.get(), blocks * width * block_rows, 0);
  for (std::size_t start = 0; start < rows.size(); start += blocks * block_rows) {
    const auto for_each_block = [&](auto use) HWY_ATTR {
      auto* sums = reinterpret_cast<RowValues*>(memory.get());
      const std::size_t end = std::min(start + blocks * block_rows, rows.size());
      for (std::size_t first = start; first < end; first += block_rows, sums += width) {
        use(rows.subspan(first, std::min(block_rows, end - first)), sums);
      }
    };
    for_each_block([&](auto block, RowValues* sums)
                       HWY_ATTR { start_sums(costs, sparse, block, sums); });
    for (const auto& term : costs.gaussian_terms) {
      for_each_block([&](auto block, RowValues* sums)
                         HWY_ATTR { add_gaussian(term, costs.classes, block, sums); });
    }
    for_each_block([&](auto block, RowValues* sums) HWY_ATTR {
      out = std::copy_n(cheapest(costs, sums).begin(), block.size(), out);
    });
  }
}

}  // namespace leanset::gaussian_nb::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::gaussian_nb {

HWY_EXPORT(classify_rows);

Costs::Costs(const std::vector<Weight>& class_weights, std::size_t slots)
    : classes(class_weights.size()),
      first_class(std::ranges::find_if(class_weights, [](Weight weight) { return weight > 0; }) -
                  class_weights.begin()),
      base((classes + class_lanes - 1) / class_lanes * class_lanes),
      terms(allocate_aligned<double>(slots * base.size())) {
  std::fill_n(terms.get(), slots * base.size(), 0);
  for (std::size_t c = 0; c < classes; ++c) base[c] = -std::log(class_weights[c]);
}

std::vector<ClassId> cheapest_classes(const Costs& costs, const SparseRows& sparse,
                                      std::span<const Row> rows) {
  std::vector<ClassId> cheapest(rows.size());
  HWY_DYNAMIC_DISPATCH(classify_rows)(costs, sparse, rows, cheapest.data());
  return cheapest;
}

}  // namespace leanset::gaussian_nb
#endif
