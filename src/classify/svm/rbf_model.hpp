#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "classify/svm/encoding.hpp"
#include "leanset/learner.hpp"

namespace leanset::svm {

/// A one-against-one machine. Its decision value is the sum, over its support vectors, of the
/// coefficient times the kernel, less the threshold. From 0 up, it votes for the first class.
struct Machine {
  /// Places in `RbfParameters::labels`.
  std::size_t first;
  std::size_t second;
  double threshold = 0;
};

/// A support vector's coefficient in one machine.
struct Coefficient {
  std::size_t machine;
  double value;
};

struct RbfParameters {
  Encoding encoding;
  double gamma;
  std::size_t classes;
  /// The classes that the sample has.
  std::vector<ClassId> labels;
  std::vector<Machine> machines;
  Points points;
  /// By point. One that is no support vector has none.
  std::vector<std::vector<Coefficient>> coefficients;
};

/// Predicts the class with the most votes, the earliest on a tie, as LIBSVM does.
std::unique_ptr<Model> make_rbf_model(const Table& training, RbfParameters parameters);

}  // namespace leanset::svm
