// Naive Bayes with a normal distribution for each numeric feature and class (John and Langley,
// "Estimating continuous distributions in Bayesian classifiers", 1995), and with the smoothing of
// scikit-learn's GaussianNB. Categorical features get Laplace's estimate.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "base/assert.hpp"
#include "classify/binding.hpp"
#include "classify/gaussian_nb/model.hpp"
#include "classify/gaussian_nb/moments.hpp"
#include "classify/laplace.hpp"
#include "classify/sparse_rows.hpp"
#include "leanset/error.hpp"
#include "parallel/map.hpp"

namespace leanset::gaussian_nb {
namespace {

/// The share of the largest variance that is added to every variance.
constexpr double smoothing = 1e-9;

/// `moments` is [feature][class], and empty for a categorical feature.
double largest_variance(const Table& table, const std::vector<std::vector<Moments>>& moments) {
  double largest = 0;
  for (std::size_t feature = 0; feature < moments.size(); ++feature) {
    const double variance = pool(moments[feature]).variance;
    if (!std::isfinite(variance)) {
      throw Error(fmt::format("gaussian-nb: the variance of '{}' is too large to compute",
                              table.features[feature].name));
    }
    largest = std::max(largest, variance);
  }
  return largest;
}

std::vector<Gaussian> fit_gaussians(const Table& table,
                                    const std::vector<std::vector<Moments>>& moments) {
  const double extra_variance =
      std::max(smoothing * largest_variance(table, moments), std::numeric_limits<double>::min());
  const std::vector<double> zeros(table.classes.size());
  std::vector<Gaussian> gaussians;
  for (std::size_t feature = 0; feature < moments.size(); ++feature) {
    const Moments pooled = pool(moments[feature]);
    // A constant costs every class the same, and would only add rounding error.
    if (pooled.variance == 0) continue;
    Gaussian gaussian{feature, zeros, zeros, zeros};
    for (std::size_t c = 0; c < zeros.size(); ++c) {
      const Moments& used = moments[feature][c].weight > 0 ? moments[feature][c] : pooled;
      const double deviation = std::sqrt(used.variance + extra_variance);
      gaussian.mean[c] = used.mean;
      gaussian.slope[c] = 1 / (std::numbers::sqrt2 * deviation);
      gaussian.offset[c] = std::log(deviation);
    }
    gaussians.push_back(std::move(gaussian));
  }
  return gaussians;
}

class GaussianNaiveBayes : public Learner {
 public:
  Abilities abilities() const override { return {.shares_work = true}; }
  LearnerIdentity identity() const override { return {.name = "gaussian-nb"}; }

  std::shared_ptr<const PreparedTable> prepare(const Communicator& comm,
                                               Table table) const override {
    return std::make_shared<SparseTable>(comm, std::move(table));
  }

  std::unique_ptr<Model> train(const Communicator& comm,
                               const std::shared_ptr<const PreparedTable>& training,
                               const Sample& sample, std::uint64_t) const override {
    LEANSET_ASSERT(!sample.rows.empty());
    const auto prepared = as_prepared<SparseTable>(comm, *training);
    const Table& table = prepared->table();
    const std::size_t classes = table.classes.size();
    Parameters parameters{.class_weights = class_weights(table, sample)};
    std::vector<std::vector<Moments>> moments(table.features.size());
    count_listed_features(*prepared, sample, [&](std::size_t feature, const Counts& counts) {
      const Column& column = table.features[feature];
      if (column.is_numeric()) {
        moments[feature] = class_moments(table, feature, counts);
      } else {
        parameters.categoricals.push_back(
            {feature, classes, nominal_logs(column, counts, classes)});
      }
    });
    // Moments need no sorting, so these are read from the rows and not counted.
    const std::vector<std::size_t>& unlisted = prepared->sparse.unlisted;
    const auto rows = unlisted.empty() ? RowsByClass() : group_by_class(table, sample);
    auto read = parallel_map(comm, unlisted.size(), [&](std::size_t i) {
      return class_moments(table, unlisted[i], rows);
    });
    for (std::size_t i = 0; i < read.size(); ++i) moments[unlisted[i]] = std::move(read[i]);

    parameters.gaussians = fit_gaussians(table, moments);
    return make_model(table, std::move(parameters));
  }
};

}  // namespace
}  // namespace leanset::gaussian_nb

namespace leanset {

LearnerPtr make_gaussian_nb() {
  return std::make_shared<gaussian_nb::GaussianNaiveBayes>();
}

}  // namespace leanset
