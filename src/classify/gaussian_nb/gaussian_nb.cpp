#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

#include "classify/by_class.hpp"
#include "classify/gaussian_nb/costs.hpp"
#include "leanset/base/error.hpp"
#include "leanset/classify/classifier.hpp"

namespace leanset::gaussian_nb {
namespace {

/// The share of the largest variance that is added to every variance, as in scikit-learn.
constexpr double smoothing = 1e-9;
/// A numeric feature with at most so many values has its costs worked out once for each value.
constexpr std::size_t largest_tabled_dictionary = 256;

/// Of the cells that are not missing.
struct Moments {
  double weight = 0;
  double mean = 0;
  double variance = 0;
};

/// One pass, with the sums taken about one of the values so that they do not cancel.
template <class T>
Moments measure(std::span<const T> codes, const double* numbers, std::span<const Row> rows,
                const double* weights, double total_weight) {
  const auto known = std::ranges::find_if(rows, [&](Row r) { return codes[r] != missing_code; });
  if (known == rows.end()) return {};
  const double origin = numbers[codes[*known]];

  constexpr std::size_t chains = 4;
  std::array<double, chains> sums{};
  std::array<double, chains> squares{};
  double weight = total_weight;
  const auto add = [&](std::size_t i, std::size_t chain) {
    const T code = codes[rows[i]];
    if (code == missing_code) [[unlikely]] {
      weight -= weights[i];
      return;
    }
    const double offset = numbers[code] - origin;
    sums[chain] += weights[i] * offset;
    squares[chain] += weights[i] * offset * offset;
  };
  std::size_t i = 0;
  for (; i + chains <= rows.size(); i += chains) {
    for (std::size_t chain = 0; chain < chains; ++chain) add(i + chain, chain);
  }
  for (; i < rows.size(); ++i) add(i, 0);

  const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / weight;
  const double mean_square = std::accumulate(squares.begin(), squares.end(), 0.0) / weight;
  return {weight, origin + mean, std::max(mean_square - mean * mean, 0.0)};
}

Moments pool(std::span<const Moments> classes) {
  Moments all;
  for (const Moments& part : classes) {
    if (part.weight == 0) continue;
    all.weight += part.weight;
    const double share = part.weight / all.weight;
    const double step = part.mean - all.mean;
    all.mean += share * step;
    all.variance = (1 - share) * (all.variance + share * step * step) + share * part.variance;
  }
  return all;
}

class GaussianModel : public Model {
 public:
  GaussianModel(std::vector<ClassId> labels, Costs costs)
      : labels_(std::move(labels)), costs_(std::move(costs)) {}

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    auto predicted = cheapest_classes(costs_, rows);
    for (ClassId& place : predicted) place = labels_[place];
    return predicted;
  }

 private:
  std::vector<ClassId> labels_;
  Costs costs_;
};

class GaussianNaiveBayes : public Classifier {
 public:
  GaussianNaiveBayes(Table training, Table test)
      : training_(std::move(training)), test_(std::move(test)) {
    for (std::size_t feature = 0; feature < training_.features.size(); ++feature) {
      (training_.features[feature].is_numeric() ? numeric_ : nominal_).push_back(feature);
    }
  }

  std::unique_ptr<Model> train(const Communicator& comm, const Sample& sample,
                               std::uint64_t) const override {
    const RowsByClass rows = group_by_class(training_, sample);
    const std::size_t classes = rows.labels.size();
    const std::size_t width = (classes + class_lanes - 1) / class_lanes * class_lanes;
    Costs costs{.prior = std::vector(width, std::numeric_limits<double>::infinity())};
    std::vector<double> totals(classes);
    for (std::size_t c = 0; c < classes; ++c) {
      totals[c] = static_cast<double>(std::accumulate(rows.weights.begin() + rows.starts[c],
                                                      rows.weights.begin() + rows.starts[c + 1],
                                                      Weight{0}));
      costs.prior[c] = -std::log(totals[c]);
    }
    for (const std::size_t feature : nominal_) add_nominal(feature, rows, costs);
    add_numeric(measure_all(comm, rows, totals), classes, costs);
    return std::make_unique<GaussianModel>(rows.labels, std::move(costs));
  }

 private:
  /// [numeric feature, class]. The ranks share the features.
  std::vector<Moments> measure_all(const Communicator& comm, const RowsByClass& rows,
                                   std::span<const double> totals) const {
    const std::vector<double> weights(rows.weights.begin(), rows.weights.end());
    std::vector<Moments> own;
    const Run part = comm.part_of(numeric_.size());
    for (const std::size_t feature : std::span(numeric_).subspan(part.first, part.count)) {
      const Column& column = training_.features[feature];
      for (std::size_t c = 0; c < totals.size(); ++c) {
        const std::size_t first = rows.starts[c];
        const auto members = std::span(rows.rows).subspan(first, rows.starts[c + 1] - first);
        own.push_back(column.codes.visit([&](auto codes) {
          return measure(codes, column.numbers.data(), members, &weights[first], totals[c]);
        }));
      }
    }
    std::vector<Moments> all;
    for (const auto& sent : comm.all_gather(own)) all.insert(all.end(), sent.begin(), sent.end());
    return all;
  }

  void add_numeric(std::span<const Moments> moments, std::size_t classes, Costs& costs) const {
    std::vector<Moments> pooled;
    double extra_variance = std::numeric_limits<double>::min();
    for (std::size_t i = 0; i < numeric_.size(); ++i) {
      pooled.push_back(pool(moments.subspan(i * classes, classes)));
      if (!std::isfinite(pooled[i].variance)) {
        throw Error(fmt::format("gaussian-nb: the variance of '{}' is too large to compute",
                                training_.features[numeric_[i]].name));
      }
      extra_variance = std::max(extra_variance, smoothing * pooled[i].variance);
    }

    const std::vector<double> zeros(costs.prior.size());
    for (std::size_t i = 0; i < numeric_.size(); ++i) {
      // A constant costs every class the same, and could only drown the other features.
      if (pooled[i].variance == 0) continue;
      Costs::Bell bell{&test_.features[numeric_[i]], zeros, zeros, zeros};
      for (std::size_t c = 0; c < classes; ++c) {
        const Moments& own = moments[i * classes + c];
        const Moments& used = own.weight > 0 ? own : pooled[i];
        const double deviation = std::sqrt(used.variance + extra_variance);
        bell.mean[c] = used.mean;
        bell.slope[c] = 1 / (std::numbers::sqrt2 * deviation);
        bell.offset[c] = std::log(deviation);
      }
      if (bell.column->dictionary_size() <= largest_tabled_dictionary) {
        costs.tabled.push_back(tabulate(bell));
      } else {
        costs.bells.push_back(std::move(bell));
      }
    }
  }

  static Costs::Tabled tabulate(const Costs::Bell& bell) {
    const std::size_t width = bell.mean.size();
    std::vector<double> table(bell.column->dictionary_size() * width);
    for (std::size_t code = 1; code < bell.column->dictionary_size(); ++code) {
      for (std::size_t c = 0; c < width; ++c) {
        const double distance = (bell.column->numbers[code] - bell.mean[c]) * bell.slope[c];
        table[code * width + c] = bell.offset[c] + distance * distance;
      }
    }
    return {bell.column, std::move(table)};
  }

  /// (n_vc + 1) / (n_c + V). Missing cells, and values unknown to the training table, cost nothing.
  void add_nominal(std::size_t feature, const RowsByClass& rows, Costs& costs) const {
    const Column& column = training_.features[feature];
    const std::size_t width = costs.prior.size();
    std::vector<double> table(test_.features[feature].dictionary_size() * width);
    std::vector<Weight> counts(column.dictionary_size());
    for (std::size_t c = 0; c < rows.labels.size(); ++c) {
      std::ranges::fill(counts, 0);
      column.codes.visit([&](auto codes) {
        const std::size_t end = rows.starts[c + 1];
        for (std::size_t i = rows.starts[c]; i < end; ++i) {
          counts[codes[rows.rows[i]]] += rows.weights[i];
        }
      });
      const Weight values = static_cast<Weight>(counts.size()) - 1;
      const double unmet = std::log(std::accumulate(counts.begin() + 1, counts.end(), values));
      for (std::size_t code = 1; code < counts.size(); ++code) {
        table[code * width + c] = counts[code] == 0 ? unmet : unmet - std::log(counts[code] + 1);
      }
    }
    costs.tabled.push_back({&test_.features[feature], std::move(table)});
  }

  Table training_;
  Table test_;
  std::vector<std::size_t> numeric_;
  std::vector<std::size_t> nominal_;
};

}  // namespace
}  // namespace leanset::gaussian_nb

namespace leanset {

std::unique_ptr<Classifier> make_gaussian_nb(const Communicator&, const Table& training,
                                             const Table& test, const ClassifierOptions&) {
  return std::make_unique<gaussian_nb::GaussianNaiveBayes>(training, test);
}

}  // namespace leanset
