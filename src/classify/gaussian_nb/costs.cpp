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
/// Tables that are added in one pass, so that the sums are loaded and stored less often.
constexpr std::size_t tables_abreast = 4;

template <class T>
struct Lookup {
  const T* codes;
  const double* table;
};

/// `width` is a constant for the commonest class counts, which unrolls the loop over classes.
template <std::size_t count, class T>
HWY_INLINE void add_tables(const Lookup<T>* from, std::span<const Row> rows, auto width,
                           double* HWY_RESTRICT sums) {
  const Doubles d;
  std::array<Lookup<T>, count> lookups;
  std::copy_n(from, count, lookups.begin());
  for (const Row row : rows) {
    std::array<const double*, count> costs;
    for (std::size_t i = 0; i < count; ++i) {
      costs[i] = lookups[i].table + lookups[i].codes[row] * width;
    }
    for (std::size_t c = 0; c < width; c += hn::Lanes(d)) {
      auto sum = hn::LoadU(d, sums + c);
      for (const double* cost : costs) sum = hn::Add(sum, hn::LoadU(d, cost + c));
      hn::StoreU(sum, d, sums + c);
    }
    sums += width;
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

void classify(const Costs& costs, std::span<const Row> rows, auto width, ClassId* out) {
  std::vector<Lookup<std::uint8_t>> narrow;
  std::vector<const Costs::Tabled*> wide;
  for (const auto& feature : costs.tabled) {
    feature.column->codes.visit([&]<class T>(std::span<const T> codes) {
      if constexpr (sizeof(T) == 1) {
        narrow.push_back({codes.data(), feature.table.data()});
      } else {
        wide.push_back(&feature);
      }
    });
  }

  std::vector<double> sums(block_rows * width);
  for (std::size_t first = 0; first < rows.size(); first += block_rows) {
    const auto block = rows.subspan(first, std::min(block_rows, rows.size() - first));
    for (std::size_t i = 0; i < block.size(); ++i) {
      for (std::size_t c = 0; c < width; ++c) sums[i * width + c] = costs.prior[c];
    }
    std::size_t done = 0;
    for (; done + tables_abreast <= narrow.size(); done += tables_abreast) {
      add_tables<tables_abreast>(&narrow[done], block, width, sums.data());
    }
    for (; done < narrow.size(); ++done) add_tables<1>(&narrow[done], block, width, sums.data());
    for (const auto* feature : wide) {
      feature->column->codes.visit([&]<class T>(std::span<const T> codes) HWY_ATTR {
        const Lookup<T> lookup{codes.data(), feature->table.data()};
        add_tables<1>(&lookup, block, width, sums.data());
      });
    }
    for (const auto& bell : costs.bells) {
      bell.column->codes.visit(
          [&](auto codes) HWY_ATTR { add_bell(bell, codes.data(), block, width, sums.data()); });
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      const double* const sum = &sums[i * width];
      double least = sum[0];
      std::size_t cheapest = 0;
      for (std::size_t c = 1; c < width; ++c) {
        cheapest += (c - cheapest) * (sum[c] < least);
        least = std::min(least, sum[c]);
      }
      *out++ = static_cast<ClassId>(cheapest);
    }
  }
}

}  // namespace

void classify_rows(const Costs& costs, std::span<const Row> rows, ClassId* out) {
  const std::size_t width = costs.prior.size();
  if (width == 4) return classify(costs, rows, std::integral_constant<std::size_t, 4>(), out);
  if (width == 8) return classify(costs, rows, std::integral_constant<std::size_t, 8>(), out);
  classify(costs, rows, width, out);
}

}  // namespace leanset::gaussian_nb::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::gaussian_nb {

HWY_EXPORT(classify_rows);

std::vector<ClassId> cheapest_classes(const Costs& costs, std::span<const Row> rows) {
  std::vector<ClassId> cheapest(rows.size());
  HWY_DYNAMIC_DISPATCH(classify_rows)(costs, rows, cheapest.data());
  return cheapest;
}

}  // namespace leanset::gaussian_nb
#endif
