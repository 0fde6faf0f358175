#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

struct ClassifierOptions {
  std::string name = "naive-bayes";

  /// naive-bayes: take the cuts from the whole training table, not from the sample. In a learning
  /// curve this lets test rows inform training; it exists to reproduce the paper.
  bool cuts_from_whole_table = false;
  /// knn
  int neighbours = 1;
  /// forest
  int trees = 100;
  std::optional<int> max_depth;
  /// svm and svm-rbf: C
  double cost = 1;
  /// svm-rbf
  std::optional<double> gamma;
};

class TestedModel {
 public:
  virtual ~TestedModel() = default;
  /// The classes of these rows of the test table. It needs no other rank.
  virtual std::vector<ClassId> predict(std::span<const Row> rows) const = 0;
};

/// A method, prepared for one training table and one test table so that it can train many times.
class Classifier {
 public:
  virtual ~Classifier() = default;
  /// Learns from the sample of the training table alone. The ranks of `comm` share the work and
  /// all get the same model, whatever their number. It must not outlive the classifier.
  virtual std::unique_ptr<TestedModel> train(const Communicator& comm, const Sample& sample,
                                             std::uint64_t seed) const = 0;
};

}  // namespace leanset
