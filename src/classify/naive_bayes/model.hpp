#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "classify/classifier.hpp"
#include "classify/sparse_rows.hpp"

namespace leanset::naive_bayes {

struct Likelihoods {
  /// Of a numeric feature. A nominal one has a bin for each value of the training table.
  std::vector<double> cuts;
  /// log P(bin | class): [bin, class].
  std::vector<double> logs;
};

struct Parameters {
  std::vector<double> log_priors;
  std::vector<Likelihoods> features;
};

/// Predicts the class with the highest posterior, the earliest on a tie. `test` and its `rows` must
/// outlive the model.
std::unique_ptr<TestedModel> make_model(Parameters parameters, const Table& test,
                                        const SparseRows& rows);

}  // namespace leanset::naive_bayes
