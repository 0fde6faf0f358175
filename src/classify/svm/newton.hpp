#pragma once

#include <span>
#include <vector>

#include "classify/svm/encoding.hpp"
#include "classify/svm/products.hpp"

namespace leanset::svm {

/// Minimises LIBLINEAR's objective, |w|^2 / 2 + sum of cost_i max(0, 1 - sign_i w . x_i)^2, by
/// Newton's method with an exact line search. The objective is piecewise quadratic, and only the
/// *active* points, those inside the margin, enter its gradient and Hessian. See Keerthi and
/// DeCoste, "A modified finite Newton method for fast solution of large scale linear SVMs", 2005.
class NewtonSolver {
 public:
  NewtonSolver(const Points& points, std::span<const double> costs);

  /// Each sign is 1 or -1. The result has `dimensions + 1` entries.
  std::vector<double> solve(std::span<const double> signs) const;

 private:
  const Points& points_;
  /// Every point, with twice its cost.
  std::vector<Term> terms_;
  /// The Hessian at w = 0, where every class starts. Empty if there are too many dimensions.
  std::vector<double> first_hessian_;
};

}  // namespace leanset::svm
