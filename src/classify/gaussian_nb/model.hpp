#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <vector>

#include "leanset/learner.hpp"

// A *cost* is minus the logarithm of a likelihood, apart from a constant that all classes share.

namespace leanset::gaussian_nb {

/// A numeric feature's normal distribution in each class.
struct Gaussian {
  std::size_t feature;
  std::vector<double> mean;
  /// 1 / (sqrt(2) * deviation)
  std::vector<double> slope;
  /// log(deviation)
  std::vector<double> offset;

  /// A missing value costs nothing.
  double cost(double value, std::size_t label) const {
    const double distance = (value - mean[label]) * slope[label];
    return std::isnan(value) ? 0 : offset[label] + distance * distance;
  }
};

/// A categorical feature's distribution in each class.
struct Categorical {
  std::size_t feature;
  std::size_t classes;
  /// log P(value | class): [code - 1, class].
  std::vector<double> logs;

  /// A missing value, or one that the training table lacks, costs nothing.
  double cost(Code code, std::size_t label) const {
    const bool is_known = code != missing_code && code * classes <= logs.size();
    return is_known ? -logs[(code - 1) * classes + label] : 0;
  }
};

struct Parameters {
  std::vector<Weight> class_weights;
  std::vector<Categorical> categoricals;
  std::vector<Gaussian> gaussians;
};

/// Predicts the class with the least cost, the earliest on a tie.
std::unique_ptr<Model> make_model(const Table& training, Parameters parameters);

}  // namespace leanset::gaussian_nb
