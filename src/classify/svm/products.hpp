#pragma once

#include <cstdint>
#include <span>

#include "classify/svm/encoding.hpp"

// The passes over the points that training spends its time in. Vectors have `dimensions + 1`
// entries. Sums run in a fixed order, so the results are the same on any vector width.

namespace leanset::svm {

/// A point x and its factor a in a sum.
struct Term {
  std::uint32_t point;
  double factor;
};

/// out[i] = x_i . vector
void project(const Points& points, const double* vector, double* out);

/// sum += a x, for each term.
void add_points(const Points& points, std::span<const Term> terms, double* sum);

/// sum += a (x . vector) x, for each term.
void add_projected(const Points& points, std::span<const Term> terms, const double* vector,
                   double* sum);

/// matrix += a x x', for each term. Only the lower triangle, row by row, is meaningful.
void add_outer_products(const Points& points, std::span<const Term> terms, double* matrix);

}  // namespace leanset::svm
