#pragma once

#include <memory>
#include <tuple>
#include <vector>

#include "leanset/learner.hpp"

namespace leanset::naive_bayes {

struct Likelihoods {
  /// Of a numeric feature. A categorical one has a bin for each value of the training table.
  std::vector<double> cuts;
  /// log P(bin | class): [bin, class].
  std::vector<double> logs;

  auto fields() { return std::tie(cuts, logs); }
};

struct Parameters {
  std::vector<Weight> class_weights;
  std::vector<double> log_priors;
  std::vector<Likelihoods> features;
};

/// Predicts the class with the highest posterior, the earliest on a tie.
std::unique_ptr<Model> make_model(const Table& training, Parameters parameters);

}  // namespace leanset::naive_bayes
