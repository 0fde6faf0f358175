#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "classify/classifier.hpp"
#include "classify/gaussian_nb/costs.hpp"
#include "classify/gaussian_nb/moments.hpp"
#include "classify/laplace.hpp"
#include "leanset/error.hpp"
#include "parallel/map.hpp"

namespace leanset::gaussian_nb {
namespace {

/// The share of the largest variance that is added to every variance, as in scikit-learn.
constexpr double smoothing = 1e-9;
/// A term takes back its column's part of the base, whose rounding error then remains. A feature
/// whose part is larger than this gets no terms.
constexpr double largest_base_part = 1e10;

class GaussianModel : public TestedModel {
 public:
  GaussianModel(const SparseRows& test, Costs costs) : test_(test), costs_(std::move(costs)) {}

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    return cheapest_classes(costs_, test_, rows);
  }

 private:
  const SparseRows& test_;
  Costs costs_;
};

class GaussianNaiveBayes : public Classifier {
 public:
  GaussianNaiveBayes(const Communicator& comm, const Table& training, const Table& test)
      : training_(training),
        test_(test),
        training_rows_(make_sparse_rows(comm, training)),
        test_rows_(&test == &training ? training_rows_ : make_sparse_rows(comm, test)),
        listed_(test.features.size()) {
    for (const auto& listed : test_rows_.listed) listed_[listed.feature] = &listed;
  }

  std::unique_ptr<TestedModel> train(const Communicator& comm, const Sample& sample,
                                     std::uint64_t) const override {
    Costs costs(class_weights(training_, sample), test_rows_.slot_count);
    std::vector<std::vector<Moments>> moments(training_.features.size());
    count_listed_features(training_rows_, training_, sample,
                          [&](std::size_t feature, const Counts& counts) {
                            if (training_.features[feature].is_numeric()) {
                              moments[feature] = class_moments(training_, feature, counts);
                            } else {
                              add_nominal(feature, counts, costs);
                            }
                          });
    // Moments need no sorting, so these are read from the rows and not counted.
    const std::vector<std::size_t>& unlisted = training_rows_.unlisted;
    const auto rows = unlisted.empty() ? RowsByClass() : group_by_class(training_, sample);
    const auto read = parallel_map(comm, unlisted.size(), [&](std::size_t i) {
      return class_moments(training_, unlisted[i], rows);
    });
    for (std::size_t i = 0; i < read.size(); ++i) moments[unlisted[i]] = read[i];

    const double extra_variance =
        std::max(smoothing * largest_variance(moments), std::numeric_limits<double>::min());
    for (std::size_t feature = 0; feature < moments.size(); ++feature) {
      add_numeric(feature, moments[feature], extra_variance, costs);
    }
    return std::make_unique<GaussianModel>(test_rows_, std::move(costs));
  }

 private:
  double largest_variance(const std::vector<std::vector<Moments>>& moments) const {
    double largest = 0;
    for (std::size_t feature = 0; feature < moments.size(); ++feature) {
      const double variance = pool(moments[feature]).variance;
      if (!std::isfinite(variance)) {
        throw Error(fmt::format("gaussian-nb: the variance of '{}' is too large to compute",
                                training_.features[feature].name));
      }
      largest = std::max(largest, variance);
    }
    return largest;
  }

  void add_numeric(std::size_t feature, std::span<const Moments> moments, double extra_variance,
                   Costs& costs) const {
    const Moments pooled = pool(moments);
    // A constant costs every class the same, and could only drown the other features.
    if (pooled.variance == 0) return;
    const std::vector<double> zeros(costs.classes);
    Costs::Bell bell{&test_.features[feature], zeros, zeros, zeros};
    for (std::size_t c = 0; c < moments.size(); ++c) {
      const Moments& used = moments[c].weight > 0 ? moments[c] : pooled;
      const double deviation = std::sqrt(used.variance + extra_variance);
      bell.mean[c] = used.mean;
      bell.slope[c] = 1 / (std::numbers::sqrt2 * deviation);
      bell.offset[c] = std::log(deviation);
    }

    const auto cost_of = [&](Code code, std::size_t c) {
      const double distance = (bell.column->numbers[code] - bell.mean[c]) * bell.slope[c];
      return code == missing_code ? 0 : bell.offset[c] + distance * distance;
    };
    bool gets_terms = listed_[feature] != nullptr;
    for (std::size_t c = 0; gets_terms && c < moments.size(); ++c) {
      gets_terms = cost_of(listed_[feature]->commonest, c) <= largest_base_part;
    }
    if (gets_terms) {
      set_terms(feature, cost_of, costs);
    } else {
      for (std::size_t c = 0; c < moments.size(); ++c) costs.base[c] += bell.offset[c];
      costs.bells.push_back(std::move(bell));
    }
  }

  /// Missing cells, and values unknown to the training table, cost nothing.
  void add_nominal(std::size_t feature, const Counts& counts, Costs& costs) const {
    const Column& column = training_.features[feature];
    const std::vector<double> logs = nominal_logs(column, counts, costs.classes);
    const auto cost_of = [&](Code code, std::size_t c) {
      const bool is_known = code != missing_code && code < column.words.size();
      return is_known ? -logs[(code - 1) * costs.classes + c] : 0;
    };
    set_terms(feature, cost_of, costs);
  }

  void set_terms(std::size_t feature, auto cost_of, Costs& costs) const {
    const SparseRows::Listed& listed = *listed_[feature];
    const std::size_t width = costs.base.size();
    std::vector<double> commonest(costs.classes);
    for (std::size_t c = 0; c < costs.classes; ++c) {
      costs.base[c] += commonest[c] = cost_of(listed.commonest, c);
    }
    const std::size_t codes = test_.features[feature].dictionary_size();
    double* terms = &costs.terms[listed.first_slot * width];
    for (Code code = 0; code < codes; ++code, terms += width) {
      for (std::size_t c = 0; c < costs.classes; ++c) terms[c] = cost_of(code, c) - commonest[c];
    }
  }

  Table training_;
  Table test_;
  SparseRows training_rows_;
  SparseRows test_rows_;
  /// By feature. Null for one that `test_rows_` does not list.
  std::vector<const SparseRows::Listed*> listed_;
};

}  // namespace
}  // namespace leanset::gaussian_nb

namespace leanset {

std::unique_ptr<Classifier> make_gaussian_nb(const Communicator& comm, const Table& training,
                                             const Table& test, const ClassifierOptions&) {
  return std::make_unique<gaussian_nb::GaussianNaiveBayes>(comm, training, test);
}

}  // namespace leanset
