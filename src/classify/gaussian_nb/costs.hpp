#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "classify/aligned.hpp"
#include "classify/sparse_rows.hpp"
#include "leanset/table.hpp"

namespace leanset::gaussian_nb {

/// Vectors hold one class in each lane, and the classes are padded to a multiple of this.
inline constexpr std::size_t class_lanes = 4;

/// What each feature of a test row costs each class: minus the log of its likelihood.
struct Costs {
  /// A feature whose cost is offset + ((x - mean) * slope)^2.
  struct Bell {
    const Column* column;
    std::vector<double> mean;
    std::vector<double> slope;
    std::vector<double> offset;
  };

  /// With the priors alone. That of a class without weight is infinite.
  Costs(const std::vector<Weight>& class_weights, std::size_t slots);

  std::size_t classes;
  /// The first that has weight, which wins if all costs overflow.
  ClassId first_class;
  /// The prior, the bells' offsets, and the costs of the values that the sparse rows leave out.
  std::vector<double> base;
  /// [slot, class]: what a listed value costs beyond its column's commonest.
  Aligned<double> terms;
  /// The features that have no terms.
  std::vector<Bell> bells;
};

/// For each row, its cheapest class, the earliest on a tie.
std::vector<ClassId> cheapest_classes(const Costs& costs, const SparseRows& sparse,
                                      std::span<const Row> rows);

}  // namespace leanset::gaussian_nb
