#include "classify/naive_bayes/model.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "classify/naive_bayes/score_sums.hpp"

// Rows are scored in 32-bit fixed point. The few whose winner is in doubt there are scored again
// in doubles, so the answer is always that of the plain formula.

namespace leanset::naive_bayes {
namespace {

class NaiveBayesModel : public TestedModel {
 public:
  NaiveBayesModel(Parameters parameters, const Table& test, const SparseRows& rows)
      : parameters_(std::move(parameters)),
        classes_(parameters_.log_priors.size()),
        test_(test),
        rows_(rows) {
    // No sum can fall below -2^30, which leaves room under it for the lanes that hold no class.
    double lowest_sum = std::ranges::min(parameters_.log_priors) - 1;
    for (const Likelihoods& feature : parameters_.features) {
      if (!feature.logs.empty()) lowest_sum += std::ranges::min(feature.logs);
    }
    scale_ = 0x1p30 / -lowest_sum;
    sums_.width = (classes_ + ScoreSums::lanes - 1) / ScoreSums::lanes * ScoreSums::lanes;
    sums_.margin = static_cast<std::int32_t>(parameters_.features.size() + 3);
    add_terms(parameters_.log_priors);
    std::fill(sums_.terms.begin() + classes_, sums_.terms.end(), -0x60000000);
    sums_.slot_terms = allocate_aligned<std::int32_t>(rows.slot_count * sums_.width);
    std::fill_n(sums_.slot_terms.get(), sums_.width, 0);
    for (const SparseRows::Listed& listed : rows.listed) add_listed(listed);
    for (const std::size_t feature : rows.unlisted) {
      if (parameters_.features[feature].cuts.empty()) continue;  // one bin favours no class
      sums_.ladders.push_back(
          {&test.features[feature].codes, rungs(feature), add_feature(feature)});
    }
  }

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    std::vector<ClassId> classes(rows.size());
    find_clear_winners(sums_, rows_, rows, classes.data());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (classes[i] == no_class) classes[i] = predict_plainly(rows[i]);
    }
    return classes;
  }

 private:
  ClassId predict_plainly(Row row) const {
    std::vector<double> scores = parameters_.log_priors;
    for (std::size_t feature = 0; feature < test_.features.size(); ++feature) {
      const auto& [cuts, logs] = parameters_.features[feature];
      const Column& column = test_.features[feature];
      const Code code = column.codes[row];
      if (code == missing_code) continue;
      const std::size_t bin =
          column.is_numeric() ? std::ranges::lower_bound(cuts, column.numbers[code]) - cuts.begin()
                              : code - 1;
      if (bin * classes_ >= logs.size()) continue;  // a value unknown to training
      for (std::size_t c = 0; c < classes_; ++c) scores[c] += logs[bin * classes_ + c];
    }
    // Equal products of different factors must tie, however their logarithms were rounded.
    const double best = std::ranges::max(scores);
    const auto ties = [&](double score) { return score >= best + 1e-13 * best; };
    return std::ranges::find_if(scores, ties) - scores.begin();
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

  /// The first test code of each bin.
  std::vector<Code> rungs(std::size_t feature) const {
    const Array<double>& numbers = test_.features[feature].numbers;
    std::vector<Code> codes{1};
    for (const double cut : parameters_.features[feature].cuts) {
      codes.push_back(std::upper_bound(numbers.begin() + 1, numbers.end(), cut) - numbers.begin());
    }
    return codes;
  }

  void add_listed(const SparseRows::Listed& listed) {
    const Column& column = test_.features[listed.feature];
    std::vector<std::uint32_t> terms(column.dictionary_size());
    const std::uint32_t skipped = add_feature(listed.feature);
    const std::size_t end = sums_.terms.size();
    if (column.is_numeric()) {
      Code code = missing_code;
      std::uint32_t term = skipped;
      for (const Code rung : rungs(listed.feature)) {
        for (; code < rung; ++code) terms[code] = term;
        term += sums_.width;
      }
      std::fill(terms.begin() + code, terms.end(), term);
    } else {
      for (std::size_t code = 0; code < terms.size(); ++code) {
        const std::size_t term = skipped + code * sums_.width;
        terms[code] = term < end ? term : skipped;
      }
    }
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

  Parameters parameters_;
  std::size_t classes_;
  const Table& test_;
  const SparseRows& rows_;
  double scale_;
  ScoreSums sums_;
};

}  // namespace

std::unique_ptr<TestedModel> make_model(Parameters parameters, const Table& test,
                                        const SparseRows& rows) {
  return std::make_unique<NaiveBayesModel>(std::move(parameters), test, rows);
}

}  // namespace leanset::naive_bayes
