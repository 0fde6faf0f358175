#include "classify/svm/products.hpp"

#include <algorithm>
#include <array>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classify/svm/products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::svm::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, dense_lanes>;

/// Points go four at a time, which shares the loads and stores of the vector among them.
constexpr std::size_t group_size = 4;
template <class T>
using Four = std::array<T, group_size>;

struct Group {
  Four<std::uint32_t> points;
  Four<double> factors;
};

/// Fills up the last group with terms of factor 0, and fetches the points of a later one.
HWY_INLINE Group group_at(const Points& points, std::span<const Term> terms, std::size_t first) {
  constexpr std::size_t terms_ahead = 2 * group_size;
  Group group;
  for (std::size_t i = 0; i < group_size; ++i) {
    const Term term = first + i < terms.size() ? terms[first + i] : Term{terms[first].point, 0};
    group.points[i] = term.point;
    group.factors[i] = term.factor;
    if (first + i + terms_ahead < terms.size()) {
      const float* const later = points.dense_of(terms[first + i + terms_ahead].point);
      for (const std::size_t offset : {0, 16, 32}) __builtin_prefetch(later + offset);
    }
  }
  return group;
}

HWY_INLINE auto load_dense(const float* values) {
  return hn::PromoteTo(Doubles(), hn::LoadU(hn::Rebind<float, Doubles>(), values));
}

HWY_INLINE Four<double> dot(const Points& points, const Four<std::uint32_t>& which,
                            const double* vector) {
  const Doubles d;
  Four<const float*> x;
  for (std::size_t i = 0; i < group_size; ++i) x[i] = points.dense_of(which[i]);
  alignas(32) Four<std::array<double, dense_lanes>> parts;
  for (std::size_t lane = 0; lane < dense_lanes; lane += hn::Lanes(d)) {
    auto sum0 = hn::Zero(d);
    auto sum1 = sum0;
    auto sum2 = sum0;
    auto sum3 = sum0;
    for (std::size_t j = lane; j < points.dense_width; j += dense_lanes) {
      const auto v = hn::LoadU(d, vector + j);
      sum0 = hn::Add(sum0, hn::Mul(v, load_dense(x[0] + j)));
      sum1 = hn::Add(sum1, hn::Mul(v, load_dense(x[1] + j)));
      sum2 = hn::Add(sum2, hn::Mul(v, load_dense(x[2] + j)));
      sum3 = hn::Add(sum3, hn::Mul(v, load_dense(x[3] + j)));
    }
    hn::Store(sum0, d, &parts[0][lane]);
    hn::Store(sum1, d, &parts[1][lane]);
    hn::Store(sum2, d, &parts[2][lane]);
    hn::Store(sum3, d, &parts[3][lane]);
  }
  Four<double> dots;
  for (std::size_t i = 0; i < group_size; ++i) {
    double sum = (parts[i][0] + parts[i][1]) + (parts[i][2] + parts[i][3]);
    for (const std::uint32_t slot : points.slots_of(which[i])) sum += vector[slot];
    dots[i] = sum;
  }
  return dots;
}

/// sum[j] += the factors times load(0, j) ... load(3, j), for j below `width`.
HWY_INLINE void add_scaled(const Four<double>& factors, std::size_t width, auto load,
                           double* HWY_RESTRICT sum) {
  const Doubles d;
  const auto a0 = hn::Set(d, factors[0]);
  const auto a1 = hn::Set(d, factors[1]);
  const auto a2 = hn::Set(d, factors[2]);
  const auto a3 = hn::Set(d, factors[3]);
  for (std::size_t j = 0; j < width; j += hn::Lanes(d)) {
    const auto first = hn::Add(hn::Mul(a0, load(0, j)), hn::Mul(a1, load(1, j)));
    const auto second = hn::Add(hn::Mul(a2, load(2, j)), hn::Mul(a3, load(3, j)));
    hn::StoreU(hn::Add(hn::LoadU(d, sum + j), hn::Add(first, second)), d, sum + j);
  }
}

HWY_INLINE void add_group(const Points& points, const Group& group, double* sum) {
  Four<const float*> x;
  for (std::size_t i = 0; i < group_size; ++i) x[i] = points.dense_of(group.points[i]);
  const auto load = [&](std::size_t i, std::size_t j) HWY_ATTR { return load_dense(x[i] + j); };
  add_scaled(group.factors, points.dense_width, load, sum);
  for (std::size_t i = 0; i < group_size; ++i) {
    for (const std::uint32_t slot : points.slots_of(group.points[i])) sum[slot] += group.factors[i];
  }
}

/// The rows of one point's outer product that belong to its one-hot dimensions.
HWY_INLINE void add_slot_rows(const Points& points, std::span<const std::uint32_t> slots,
                              const double* x, double factor, double* matrix) {
  const Doubles d;
  for (std::size_t a = 0; a < slots.size(); ++a) {
    double* const row = matrix + slots[a] * (points.dimensions + 1);
    for (std::size_t j = 0; j < points.dense_width; j += hn::Lanes(d)) {
      const auto scaled = hn::Mul(hn::Set(d, factor), hn::LoadU(d, x + j));
      hn::StoreU(hn::Add(hn::LoadU(d, row + j), scaled), d, row + j);
    }
    for (std::size_t b = 0; b <= a; ++b) row[slots[b]] += factor;
  }
}

}  // namespace

void project_all(const Points& points, const double* vector, double* out) {
  for (std::size_t first = 0; first < points.count; first += group_size) {
    Four<std::uint32_t> which;
    for (std::size_t i = 0; i < group_size; ++i) which[i] = std::min(first + i, points.count - 1);
    const auto dots = dot(points, which, vector);
    for (std::size_t i = 0; i < group_size; ++i) out[which[i]] = dots[i];
  }
}

void add_all(const Points& points, std::span<const Term> terms, double* sum) {
  for (std::size_t first = 0; first < terms.size(); first += group_size) {
    add_group(points, group_at(points, terms, first), sum);
  }
  sum[points.dimensions] = 0;
}

void add_all_projected(const Points& points, std::span<const Term> terms, const double* vector,
                       double* sum) {
  for (std::size_t first = 0; first < terms.size(); first += group_size) {
    Group group = group_at(points, terms, first);
    const auto dots = dot(points, group.points, vector);
    for (std::size_t i = 0; i < group_size; ++i) group.factors[i] *= dots[i];
    add_group(points, group, sum);
  }
  sum[points.dimensions] = 0;
}

void add_all_outer(const Points& points, std::span<const Term> terms, double* matrix) {
  const Doubles d;
  const std::size_t width = points.dense_width;
  std::vector<double> widened(group_size * width);
  double* const x = widened.data();
  const auto load = [=](std::size_t i, std::size_t j)
                        HWY_ATTR { return hn::LoadU(d, x + i * width + j); };
  for (std::size_t first = 0; first < terms.size(); first += group_size) {
    const Group group = group_at(points, terms, first);
    for (std::size_t i = 0; i < group_size; ++i) {
      const float* const dense = points.dense_of(group.points[i]);
      for (std::size_t j = 0; j < width; j += hn::Lanes(d)) {
        hn::StoreU(load_dense(dense + j), d, x + i * width + j);
      }
      add_slot_rows(points, points.slots_of(group.points[i]), x + i * width, group.factors[i],
                    matrix);
    }
    for (std::size_t row = 0; row <= points.numerics; ++row) {
      Four<double> factors;
      for (std::size_t i = 0; i < group_size; ++i)
        factors[i] = group.factors[i] * x[i * width + row];
      add_scaled(factors, row + 1, load, matrix + row * (points.dimensions + 1));
    }
  }
}

}  // namespace leanset::svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::svm {

HWY_EXPORT(project_all);
HWY_EXPORT(add_all);
HWY_EXPORT(add_all_projected);
HWY_EXPORT(add_all_outer);

void project(const Points& points, const double* vector, double* out) {
  HWY_DYNAMIC_DISPATCH(project_all)(points, vector, out);
}

void add_points(const Points& points, std::span<const Term> terms, double* sum) {
  HWY_DYNAMIC_DISPATCH(add_all)(points, terms, sum);
}

void add_projected(const Points& points, std::span<const Term> terms, const double* vector,
                   double* sum) {
  HWY_DYNAMIC_DISPATCH(add_all_projected)(points, terms, vector, sum);
}

void add_outer_products(const Points& points, std::span<const Term> terms, double* matrix) {
  HWY_DYNAMIC_DISPATCH(add_all_outer)(points, terms, matrix);
}

}  // namespace leanset::svm
#endif
