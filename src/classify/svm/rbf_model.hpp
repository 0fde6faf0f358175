#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "classify/classifier.hpp"
#include "classify/svm/encoding.hpp"

namespace leanset::svm {

/// A support vector's part in the decision between two classes.
struct Support {
  std::uint64_t point;
  double coefficient;
};

/// The first class wins where the sum over the supports is at least the threshold.
struct Duel {
  std::size_t first;
  std::size_t second;
  double threshold = 0;
  std::vector<Support> supports;
};

struct RbfParameters {
  Encoding encoding;
  Points points;
  /// What the duels' class numbers stand for.
  std::vector<ClassId> labels;
  std::vector<Duel> duels;
  double gamma;
};

/// Votes as LIBSVM does, but on dense blocks of rows, and once for all copies of a support vector.
/// `test` must outlive the model.
std::unique_ptr<TestedModel> make_rbf_model(RbfParameters parameters, const Table& test);

}  // namespace leanset::svm
