// Binding tabulates the cost of each value that the table's sparse rows list, relative to its
// column's commonest value, so that a prediction adds up about a third of a row's cells. The
// rounding of those sums depends on the table. Scores must depend on their row alone, so they come
// from the plain formula.

#include "classify/gaussian_nb/model.hpp"

#include <utility>

#include "base/assert.hpp"
#include "classify/binding.hpp"
#include "classify/cells.hpp"
#include "classify/gaussian_nb/costs.hpp"
#include "classify/scores.hpp"

namespace leanset::gaussian_nb {
namespace {

/// The base holds the cost of each commonest value, and another value's term subtracts it again.
/// That leaves its rounding error, so a feature is not tabulated if the cost is larger than this.
constexpr double largest_base_part = 1e10;

class GaussianPredictor : public Predictor {
 public:
  GaussianPredictor(const Communicator& comm, const Parameters& model, const PreparedTable& table)
      : model_(model),
        prepared_(as_prepared<SparseTable>(comm, table)),
        columns_(table.table().features),
        costs_(model.class_weights, prepared_->sparse.slot_count) {
    std::vector<const SparseRows::Listed*> listed(columns_.size());
    for (const auto& column : prepared_->sparse.listed) listed[column.feature] = &column;
    for (const Categorical& categorical : model.categoricals) {
      LEANSET_ASSERT(listed[categorical.feature] != nullptr);
      tabulate(*listed[categorical.feature],
               [&](Code code, std::size_t c) { return categorical.cost(code, c); });
    }
    for (const Gaussian& gaussian : model.gaussians) add(gaussian, listed[gaussian.feature]);
  }

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    return cheapest_classes(costs_, prepared_->sparse, rows);
  }

  Grid<double> scores(std::span<const Row> rows) const override {
    constexpr std::size_t block_rows = 256;
    const std::vector<ClassId> winners = predict(rows);
    Grid<double> posteriors({rows.size(), costs_.classes});
    for_each_block(rows, block_rows, [&](std::size_t first, std::span<const Row> block) {
      write_log_joints(block, &posteriors(first, 0));
    });
    for (std::size_t i = 0; i < rows.size(); ++i) softmax(posteriors.slice(i), winners[i]);
    return posteriors;
  }

 private:
  /// Writes log P(row, class), apart from a constant, as [row, class].
  void write_log_joints(std::span<const Row> rows, double* logs) const {
    const std::size_t classes = costs_.classes;
    for (std::size_t c = 0; c < classes; ++c) {
      const double log_prior = std::log(model_.class_weights[c]);
      for (std::size_t i = 0; i < rows.size(); ++i) logs[i * classes + c] = log_prior;
    }
    const auto subtract_cost = [&](const auto& distribution, std::size_t i, auto value) {
      for (std::size_t c = 0; c < classes; ++c)
        logs[i * classes + c] -= distribution.cost(value, c);
    };
    for (const Categorical& categorical : model_.categoricals) {
      const Codes& codes = columns_[categorical.feature].codes;
      for (std::size_t i = 0; i < rows.size(); ++i) subtract_cost(categorical, i, codes[rows[i]]);
    }
    for (const Gaussian& gaussian : model_.gaussians) {
      for_each_number(columns_[gaussian.feature], rows,
                      [&](std::size_t i, double value) { subtract_cost(gaussian, i, value); });
    }
  }

  /// `listed` is null if the sparse rows do not list the feature.
  void add(const Gaussian& gaussian, const SparseRows::Listed* listed) {
    const Column& column = columns_[gaussian.feature];
    const auto cost_of = [&](Code code, std::size_t c) {
      return gaussian.cost(column.numbers[code], c);
    };
    bool is_tabulated = listed != nullptr;
    for (std::size_t c = 0; is_tabulated && c < costs_.classes; ++c) {
      is_tabulated = cost_of(listed->commonest, c) <= largest_base_part;
    }
    if (is_tabulated) {
      tabulate(*listed, cost_of);
    } else {
      for (std::size_t c = 0; c < costs_.classes; ++c) costs_.base[c] += gaussian.offset[c];
      costs_.gaussian_terms.push_back({&column, &gaussian});
    }
  }

  void tabulate(const SparseRows::Listed& listed, auto cost_of) {
    const std::size_t width = costs_.base.size();
    std::vector<double> commonest(costs_.classes);
    for (std::size_t c = 0; c < costs_.classes; ++c) {
      commonest[c] = cost_of(listed.commonest, c);
      costs_.base[c] += commonest[c];
    }
    const std::size_t codes = columns_[listed.feature].dictionary_size();
    double* terms = &costs_.terms[listed.first_slot * width];
    for (Code code = 0; code < codes; ++code, terms += width) {
      for (std::size_t c = 0; c < costs_.classes; ++c) terms[c] = cost_of(code, c) - commonest[c];
    }
  }

  const Parameters& model_;
  std::shared_ptr<const SparseTable> prepared_;
  std::span<const Column> columns_;
  Costs costs_;
};

}  // namespace

std::unique_ptr<Model> make_model(const Table& training, Parameters parameters) {
  return model_with<GaussianPredictor>(training, std::move(parameters));
}

}  // namespace leanset::gaussian_nb
