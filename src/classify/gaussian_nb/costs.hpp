#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "classify/aligned.hpp"
#include "classify/gaussian_nb/model.hpp"
#include "classify/sparse_rows.hpp"
#include "leanset/table.hpp"

namespace leanset::gaussian_nb {

/// Vectors hold one class in each lane, and the classes are padded to a multiple of this.
inline constexpr std::size_t class_lanes = 4;

/// What each feature of one table's rows costs each class.
struct Costs {
  /// A feature whose cost is computed from each row's value.
  struct GaussianTerm {
    const Column* column;
    const Gaussian* gaussian;
  };

  /// With the priors alone. That of a class without weight is infinite.
  Costs(const std::vector<Weight>& class_weights, std::size_t slots);

  std::size_t classes;
  /// The first that has weight, which wins if all costs overflow.
  ClassId first_class;
  /// The prior, the Gaussian terms' offsets, and the costs of the listed commonest values.
  std::vector<double> base;
  /// [slot, class]: what a listed value costs beyond its column's commonest.
  Aligned<double> terms;
  /// The features that are not tabulated in `terms`.
  std::vector<GaussianTerm> gaussian_terms;
};

/// For each row, its cheapest class, the earliest on a tie.
std::vector<ClassId> cheapest_classes(const Costs& costs, const SparseRows& sparse,
                                      std::span<const Row> rows);

}  // namespace leanset::gaussian_nb
