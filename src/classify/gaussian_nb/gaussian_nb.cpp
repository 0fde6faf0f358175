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
/// A term takes back its column's part of the base, whose rounding error then remains. A feature
/// whose part is larger than this gets no terms.
constexpr double largest_base_part = 1e10;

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
  GaussianModel(const SparseRows& test, std::vector<ClassId> labels, Costs costs)
      : test_(test), labels_(std::move(labels)), costs_(std::move(costs)) {}

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    auto predicted = cheapest_classes(costs_, test_, rows);
    for (ClassId& place : predicted) place = labels_[place];
    return predicted;
  }

 private:
  const SparseRows& test_;
  std::vector<ClassId> labels_;
  Costs costs_;
};

class GaussianNaiveBayes : public Classifier {
 public:
  GaussianNaiveBayes(const Communicator& comm, Table training, Table test)
      : training_(std::move(training)),
        test_(std::move(test)),
        test_rows_(make_sparse_rows(comm, test_)),
        listed_(test_.features.size()) {
    for (const auto& listed : test_rows_.listed) listed_[listed.feature] = &listed;
    for (std::size_t feature = 0; feature < training_.features.size(); ++feature) {
      (training_.features[feature].is_numeric() ? numeric_ : nominal_).push_back(feature);
    }
  }

  std::unique_ptr<Model> train(const Communicator& comm, const Sample& sample,
                               std::uint64_t) const override {
    const RowsByClass rows = group_by_class(training_, sample);
    const std::size_t classes = rows.labels.size();
    const std::size_t width = (classes + class_lanes - 1) / class_lanes * class_lanes;
    Costs costs{classes, std::vector<double>(width),
                std::vector<double>(test_rows_.slot_count * width)};
    std::vector<double> totals(classes);
    for (std::size_t c = 0; c < classes; ++c) {
      totals[c] = static_cast<double>(std::accumulate(rows.weights.begin() + rows.starts[c],
                                                      rows.weights.begin() + rows.starts[c + 1],
                                                      Weight{0}));
      costs.base[c] = -std::log(totals[c]);
    }
    for (const std::size_t feature : nominal_) add_nominal(feature, rows, costs);
    add_numeric(measure_all(comm, rows, totals), costs);
    return std::make_unique<GaussianModel>(test_rows_, rows.labels, std::move(costs));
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

  void add_numeric(std::span<const Moments> moments, Costs& costs) const {
    const std::size_t classes = costs.classes;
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

    const std::vector<double> zeros(costs.base.size());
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
      const SparseRows::Listed* const listed = listed_[numeric_[i]];
      if (listed == nullptr || !tabulate(bell, *listed, costs))
        costs.bells.push_back(std::move(bell));
    }
  }

  static bool tabulate(const Costs::Bell& bell, const SparseRows::Listed& listed, Costs& costs) {
    const auto cost = [&](Code code, std::size_t c) {
      const double distance = (bell.column->numbers[code] - bell.mean[c]) * bell.slope[c];
      return code == missing_code ? 0 : bell.offset[c] + distance * distance;
    };
    for (std::size_t c = 0; c < costs.classes; ++c) {
      if (cost(listed.commonest, c) > largest_base_part) return false;
    }
    for (std::size_t c = 0; c < costs.classes; ++c) {
      set_terms(
          listed, bell.column->dictionary_size(), c, [&](Code code) { return cost(code, c); },
          costs);
    }
    return true;
  }

  static void set_terms(const SparseRows::Listed& listed, std::size_t codes, std::size_t c,
                        auto cost_of, Costs& costs) {
    const std::size_t width = costs.base.size();
    const double commonest = cost_of(listed.commonest);
    costs.base[c] += commonest;
    double* const terms = &costs.terms[listed.first_slot * width + c];
    for (Code code = 0; code < codes; ++code) terms[code * width] = cost_of(code) - commonest;
  }

  /// (n_vc + 1) / (n_c + V). Missing cells, and values unknown to the training table, cost nothing.
  void add_nominal(std::size_t feature, const RowsByClass& rows, Costs& costs) const {
    const Column& column = training_.features[feature];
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
      const auto cost_of = [&](Code code) {
        if (code == missing_code || code >= counts.size()) return 0.0;
        return counts[code] == 0 ? unmet : unmet - std::log(counts[code] + 1);
      };
      set_terms(*listed_[feature], test_.features[feature].dictionary_size(), c, cost_of, costs);
    }
  }

  Table training_;
  Table test_;
  SparseRows test_rows_;
  /// By feature. Null for one that `test_rows_` does not list.
  std::vector<const SparseRows::Listed*> listed_;
  std::vector<std::size_t> numeric_;
  std::vector<std::size_t> nominal_;
};

}  // namespace
}  // namespace leanset::gaussian_nb

namespace leanset {

std::unique_ptr<Classifier> make_gaussian_nb(const Communicator& comm, const Table& training,
                                             const Table& test, const ClassifierOptions&) {
  return std::make_unique<gaussian_nb::GaussianNaiveBayes>(comm, training, test);
}

}  // namespace leanset
