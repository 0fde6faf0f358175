// Predictions add up the logarithms in 32-bit fixed point (score_sums.hpp), from terms that are
// tabulated for the bound table's codes. The few rows whose winner is in doubt there are done again
// in doubles, so the answer is always that of the plain formula, which also gives the scores.

#include "classify/naive_bayes/model.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "classify/binding.hpp"
#include "classify/naive_bayes/score_sums.hpp"
#include "classify/scores.hpp"

namespace leanset::naive_bayes {
namespace {

/// The class with the highest of these logarithms, which are not positive, the earliest on a tie.
/// Equal products of different factors must tie, however their logarithms were rounded.
ClassId likeliest(std::span<const double> logs) {
  const double best = std::ranges::max(logs);
  const auto ties = [&](double log) { return log >= best + 1e-13 * best; };
  return std::ranges::find_if(logs, ties) - logs.begin();
}

class NaiveBayesPredictor : public Predictor {
 public:
  NaiveBayesPredictor(const Communicator& comm, const Parameters& parameters,
                      const PreparedTable& table)
      : parameters_(parameters),
        classes_(parameters.log_priors.size()),
        prepared_(as_prepared<SparseTable>(comm, table)),
        table_(table.table()) {
    // No sum can fall below -2^30, which leaves room under it for the lanes that hold no class.
    constexpr std::int32_t below_any_sum = -0x60000000;
    double lowest_sum = std::ranges::min(parameters_.log_priors) - 1;
    for (const Likelihoods& feature : parameters_.features) {
      if (!feature.logs.empty()) lowest_sum += std::ranges::min(feature.logs);
    }
    scale_ = 0x1p30 / -lowest_sum;
    sums_.width = (classes_ + ScoreSums::lanes - 1) / ScoreSums::lanes * ScoreSums::lanes;
    // The prior and each feature lose less than 1 to rounding.
    sums_.margin = static_cast<std::int32_t>(parameters_.features.size() + 3);
    add_terms(parameters_.log_priors);
    std::fill(sums_.terms.begin() + classes_, sums_.terms.end(), below_any_sum);

    const SparseRows& sparse = prepared_->sparse;
    sums_.slot_terms = allocate_aligned<std::int32_t>(sparse.slot_count * sums_.width);
    std::fill_n(sums_.slot_terms.get(), sums_.width, 0);
    for (const SparseRows::Listed& listed : sparse.listed) add_listed(listed);
    for (const std::size_t feature : sparse.unlisted) {
      // A single bin favours no class.
      if (parameters_.features[feature].cuts.empty()) continue;
      sums_.unlisted.push_back(
          {&table_.features[feature].codes, bin_edges(feature), add_feature(feature)});
    }
  }

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    std::vector<ClassId> predicted(rows.size());
    find_clear_winners(sums_, prepared_->sparse, rows, predicted.data());
    std::vector<double> logs(classes_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (predicted[i] != no_class) continue;
      write_log_joints(rows.subspan(i, 1), logs.data());
      predicted[i] = likeliest(logs);
    }
    return predicted;
  }

  /// Smoothing gives a class that the sample lacks a posterior too. It scores 0 all the same,
  /// unless it is the likeliest and so is predicted.
  Grid<double> scores(std::span<const Row> rows) const override {
    constexpr std::size_t block_rows = 256;
    Grid<double> posteriors({rows.size(), classes_});
    for_each_block(rows, block_rows, [&](std::size_t first, std::span<const Row> block) {
      write_log_joints(block, &posteriors(first, 0));
    });
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::span<double> logs = posteriors.slice(i);
      const ClassId winner = likeliest(logs);
      for (std::size_t c = 0; c < classes_; ++c) {
        if (parameters_.class_weights[c] > 0 || c == winner) continue;
        logs[c] = -std::numeric_limits<double>::infinity();
      }
      softmax(logs, winner);
    }
    return posteriors;
  }

 private:
  /// Writes log P(row, class), as [row, class].
  void write_log_joints(std::span<const Row> rows, double* joints) const {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::ranges::copy(parameters_.log_priors, joints + i * classes_);
    }
    for (std::size_t feature = 0; feature < table_.features.size(); ++feature) {
      const auto& [cuts, logs] = parameters_.features[feature];
      const Column& column = table_.features[feature];
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const Code code = column.codes[rows[i]];
        if (code == missing_code) continue;
        const std::size_t bin =
            column.is_numeric()
                ? std::ranges::lower_bound(cuts, column.numbers[code]) - cuts.begin()
                : code - 1;
        // A value that the training table lacks has no bin.
        if (bin * classes_ >= logs.size()) continue;
        for (std::size_t c = 0; c < classes_; ++c) {
          joints[i * classes_ + c] += logs[bin * classes_ + c];
        }
      }
    }
  }

  std::uint32_t add_zero_term() {
    sums_.terms.resize(sums_.terms.size() + sums_.width);
    return sums_.terms.size() - sums_.width;
  }

  void add_terms(std::span<const double> logs) {
    for (; !logs.empty(); logs = logs.subspan(classes_)) {
      const std::uint32_t term = add_zero_term();
      for (std::size_t c = 0; c < classes_; ++c) {
        sums_.terms[term + c] = static_cast<std::int32_t>(logs[c] * scale_);
      }
    }
  }

  /// A term for a skipped cell, then one for each bin. Returns the first.
  std::uint32_t add_feature(std::size_t feature) {
    const std::uint32_t skipped = add_zero_term();
    add_terms(parameters_.features[feature].logs);
    return skipped;
  }

  /// The bound table's first code in each bin.
  std::vector<Code> bin_edges(std::size_t feature) const {
    const Array<double>& numbers = table_.features[feature].numbers;
    std::vector<Code> codes{1};
    for (const double cut : parameters_.features[feature].cuts) {
      codes.push_back(std::upper_bound(numbers.begin() + 1, numbers.end(), cut) - numbers.begin());
    }
    return codes;
  }

  /// The offset of each code's term, where `skipped` is that of the feature last added.
  std::vector<std::uint32_t> terms_by_code(std::size_t feature, std::uint32_t skipped) const {
    const Column& column = table_.features[feature];
    std::vector<std::uint32_t> terms(column.dictionary_size());
    if (column.is_numeric()) {
      Code code = missing_code;
      std::uint32_t term = skipped;
      for (const Code edge : bin_edges(feature)) {
        for (; code < edge; ++code) terms[code] = term;
        term += sums_.width;
      }
      std::fill(terms.begin() + code, terms.end(), term);
    } else {
      for (std::size_t code = 0; code < terms.size(); ++code) {
        const std::size_t term = skipped + code * sums_.width;
        terms[code] = term < sums_.terms.size() ? term : skipped;
      }
    }
    return terms;
  }

  void add_listed(const SparseRows::Listed& listed) {
    const std::uint32_t skipped = add_feature(listed.feature);
    const std::size_t end = sums_.terms.size();
    const std::vector<std::uint32_t> terms = terms_by_code(listed.feature, skipped);
    // Every sum starts with the commonest value's term, and the other values add their difference.
    for (std::size_t c = 0; c < classes_; ++c) {
      const std::int32_t usual = sums_.terms[terms[listed.commonest] + c];
      sums_.terms[c] += usual;
      for (std::size_t at = skipped + c; at < end; at += sums_.width) sums_.terms[at] -= usual;
    }
    std::int32_t* out = &sums_.slot_terms[listed.first_slot * sums_.width];
    const std::int32_t* const all = sums_.terms.data();
    const std::size_t width = sums_.width;
    for (const std::uint32_t term : terms) {
      for (std::size_t lane = 0; lane < width; lane += ScoreSums::lanes, out += ScoreSums::lanes) {
        std::memcpy(out, all + term + lane, ScoreSums::lanes * sizeof *out);
      }
    }
  }

  const Parameters& parameters_;
  std::size_t classes_;
  std::shared_ptr<const SparseTable> prepared_;
  const Table& table_;
  double scale_;
  ScoreSums sums_;
};

}  // namespace

std::unique_ptr<Model> make_model(const Table& training, Parameters parameters) {
  return model_with<NaiveBayesPredictor>(training, std::move(parameters));
}

}  // namespace leanset::naive_bayes
