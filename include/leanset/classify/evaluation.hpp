#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "leanset/base/grid.hpp"
#include "leanset/classify/classifier.hpp"
#include "leanset/parallel/communicator.hpp"
#include "leanset/table/table.hpp"

namespace leanset {

struct Evaluation {
  std::string classifier;
  std::vector<std::string> classes;
  bool has_normal_class = false;
  /// By class. A class with none is found only in the test rows, which all count as errors.
  std::vector<Weight> training_counts;
  Grid<Weight> confusion;        ///< [actual, predicted]
  Grid<Weight> novel_confusion;  ///< of the test rows that have no identical training row
  double training_seconds = 0;
  double classification_seconds = 0;
};

/// The class of each of the test table's rows. The ranks share the work, and all get the result.
std::vector<ClassId> predict_all(const Communicator& comm, const Model& model, std::size_t rows);

/// Trains on every training row and tests on every test row. All ranks hold both tables whole, and
/// all get the result. Pass `replicate(distinct_rows(...))`: it is faster, and its canonical order
/// makes the result independent of the order of the input.
Evaluation evaluate(const Communicator& comm, const Table& training, const Table& test,
                    const ClassifierOptions& options, std::uint64_t seed);

}  // namespace leanset
