#include <algorithm>

#include "bins/mdl.hpp"
#include "classify/classifier.hpp"
#include "classify/laplace.hpp"
#include "classify/naive_bayes/model.hpp"
#include "classify/sparse_rows.hpp"
#include "parallel/map.hpp"

namespace leanset::naive_bayes {
namespace {

/// The cuts, the logarithms, and how many the cuts are.
std::vector<double> pack(const Likelihoods& feature) {
  std::vector<double> packed = feature.cuts;
  packed.insert(packed.end(), feature.logs.begin(), feature.logs.end());
  packed.push_back(static_cast<double>(feature.cuts.size()));
  return packed;
}

Likelihoods unpack(const std::vector<double>& packed) {
  const auto logs = packed.begin() + static_cast<std::ptrdiff_t>(packed.back());
  return {{packed.begin(), logs}, {logs, packed.end() - 1}};
}

class NaiveBayes : public Classifier {
 public:
  NaiveBayes(const Communicator& comm, const Table& training, const Table& test,
             bool cuts_from_whole_table)
      : training_(training),
        test_(test),
        classes_(training.classes.size()),
        training_rows_(make_sparse_rows(comm, training)),
        test_rows_(&test == &training ? training_rows_ : make_sparse_rows(comm, test)) {
    if (!cuts_from_whole_table) return;
    for (std::size_t feature = 0; feature < training.features.size(); ++feature) {
      fixed_cuts_.push_back(cut(feature, count_values(training, feature)));
    }
  }

  std::unique_ptr<TestedModel> train(const Communicator& comm, const Sample& sample,
                                     std::uint64_t) const override {
    Parameters parameters{smoothed_logs(class_weights(training_, sample), 1),
                          std::vector<Likelihoods>(training_.features.size())};
    count_listed_features(training_rows_, training_, sample,
                          [&](std::size_t feature, const Counts& counts) {
                            parameters.features[feature] = learn(feature, counts);
                          });
    const std::vector<std::size_t>& unlisted = training_rows_.unlisted;
    const auto learnt = parallel_map(comm, unlisted.size(), [&](std::size_t i) {
      return pack(learn(unlisted[i], count_values(training_, unlisted[i], sample)));
    });
    for (std::size_t i = 0; i < unlisted.size(); ++i) {
      parameters.features[unlisted[i]] = unpack(learnt[i]);
    }
    return make_model(std::move(parameters), test_, test_rows_);
  }

 private:
  std::vector<double> cut(std::size_t feature, const Counts& counts) const {
    if (!training_.features[feature].is_numeric()) return {};
    return mdl_cuts(counts, training_.features[feature].numbers, classes_, CutCost::rows);
  }

  Likelihoods learn(std::size_t feature, const Counts& counts) const {
    const Column& column = training_.features[feature];
    if (!column.is_numeric()) return {{}, nominal_logs(column, counts, classes_)};
    std::vector<double> cuts = fixed_cuts_.empty() ? cut(feature, counts) : fixed_cuts_[feature];
    std::vector<Weight> binned((cuts.size() + 1) * classes_);
    const auto number = [&](const Count& count) { return column.numbers[count.code]; };
    auto count = std::ranges::upper_bound(counts, missing_code, {}, &Count::code);
    for (std::size_t bin = 0; bin <= cuts.size(); ++bin) {
      const auto end = bin < cuts.size()
                           ? std::ranges::upper_bound(count, counts.end(), cuts[bin], {}, number)
                           : counts.end();
      for (; count != end; ++count) binned[bin * classes_ + count->label] += count->weight;
    }
    return {std::move(cuts), smoothed_logs(binned, classes_)};
  }

  Table training_;
  Table test_;
  std::size_t classes_;
  SparseRows training_rows_;
  SparseRows test_rows_;
  std::vector<std::vector<double>> fixed_cuts_;
};

}  // namespace
}  // namespace leanset::naive_bayes

namespace leanset {

std::unique_ptr<Classifier> make_naive_bayes(const Communicator& comm, const Table& training,
                                             const Table& test, const ClassifierOptions& options) {
  return std::make_unique<naive_bayes::NaiveBayes>(comm, training, test,
                                                   options.cuts_from_whole_table);
}

}  // namespace leanset
