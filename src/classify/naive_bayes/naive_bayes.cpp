// Naive Bayes on discretised features. Each numeric feature is cut by the minimum description
// length rule (Fayyad and Irani, "Multi-interval discretization of continuous-valued attributes for
// classification learning", 1993), and every probability is Laplace's estimate from counts.
//
// Features with few values are counted together, in one pass over the sample's sparse rows. The
// others need a sort each, so the ranks share them.

#include <algorithm>
#include <mutex>

#include "bins/mdl.hpp"
#include "classify/binding.hpp"
#include "classify/labelled_rows.hpp"
#include "classify/laplace.hpp"
#include "classify/naive_bayes/model.hpp"
#include "classify/sparse_rows.hpp"
#include "parallel/map.hpp"

namespace leanset::naive_bayes {
namespace {

std::vector<double> cuts_of(const Table& table, std::size_t feature, const Counts& counts) {
  return mdl_cuts(counts, table.features[feature].numbers, table.classes.size(), CutCost::rows);
}

class TableWithCuts : public SparseTable {
 public:
  using SparseTable::SparseTable;

  /// A numeric feature's cuts from all the labelled rows. They are found when first asked for,
  /// since a table that is only classified needs none.
  std::vector<double> whole_table_cuts(std::size_t feature) const {
    const std::scoped_lock lock(mutex_);
    if (cuts_.empty()) cuts_ = cut_every_feature();
    return cuts_[feature];
  }

 private:
  std::vector<std::vector<double>> cut_every_feature() const {
    const Sample labelled = labelled_rows(table());
    std::vector<std::vector<double>> cuts(table().features.size());
    for (std::size_t feature = 0; feature < cuts.size(); ++feature) {
      if (!table().features[feature].is_numeric()) continue;
      cuts[feature] = cuts_of(table(), feature, count_values(table(), feature, labelled));
    }
    return cuts;
  }

  mutable std::mutex mutex_;
  mutable std::vector<std::vector<double>> cuts_;
};

/// The weight in each bin and class: [bin, class].
std::vector<Weight> count_bins(const Column& column, const Counts& counts,
                               std::span<const double> cuts, std::size_t classes) {
  std::vector<Weight> binned((cuts.size() + 1) * classes);
  const auto number = [&](const Count& count) { return column.numbers[count.code]; };
  auto count = std::ranges::upper_bound(counts, missing_code, {}, &Count::code);
  for (std::size_t bin = 0; bin <= cuts.size(); ++bin) {
    const auto end = bin < cuts.size()
                         ? std::ranges::upper_bound(count, counts.end(), cuts[bin], {}, number)
                         : counts.end();
    for (; count != end; ++count) binned[bin * classes + count->label] += count->weight;
  }
  return binned;
}

class NaiveBayes : public Learner {
 public:
  explicit NaiveBayes(const NaiveBayesOptions& options) : options_(options) {}

  LearnerIdentity identity() const override {
    const std::string source(cut_source_names[options_.cuts_from_whole_table ? 1 : 0]);
    return {.name = "naive-bayes", .options = {{"discretize", source}}};
  }

  Abilities abilities() const override {
    return {.shares_work = true, .looks_beyond_sample = options_.cuts_from_whole_table};
  }

  std::shared_ptr<const PreparedTable> prepare(const Communicator& comm,
                                               Table table) const override {
    return std::make_shared<TableWithCuts>(comm, std::move(table));
  }

  std::unique_ptr<Model> train(const Communicator& comm,
                               const std::shared_ptr<const PreparedTable>& training,
                               const Sample& sample, std::uint64_t) const override {
    const auto prepared = as_prepared<TableWithCuts>(comm, *training);
    const Table& table = prepared->table();
    Parameters parameters{.class_weights = class_weights(table, sample)};
    parameters.log_priors = smoothed_logs(parameters.class_weights, 1);
    parameters.features.resize(table.features.size());
    count_listed_features(*prepared, sample, [&](std::size_t feature, const Counts& counts) {
      parameters.features[feature] = learn(*prepared, feature, counts);
    });
    const std::vector<std::size_t>& unlisted = prepared->sparse.unlisted;
    auto learnt = parallel_map(comm, unlisted.size(), [&](std::size_t i) {
      return learn(*prepared, unlisted[i], count_values(table, unlisted[i], sample));
    });
    for (std::size_t i = 0; i < unlisted.size(); ++i) {
      parameters.features[unlisted[i]] = std::move(learnt[i]);
    }
    return make_model(table, std::move(parameters));
  }

 private:
  Likelihoods learn(const TableWithCuts& prepared, std::size_t feature,
                    const Counts& counts) const {
    const Table& table = prepared.table();
    const Column& column = table.features[feature];
    const std::size_t classes = table.classes.size();
    if (!column.is_numeric()) return {{}, nominal_logs(column, counts, classes)};
    std::vector<double> cuts = options_.cuts_from_whole_table ? prepared.whole_table_cuts(feature)
                                                              : cuts_of(table, feature, counts);
    const std::vector<Weight> binned = count_bins(column, counts, cuts, classes);
    return {std::move(cuts), smoothed_logs(binned, classes)};
  }

  NaiveBayesOptions options_;
};

}  // namespace
}  // namespace leanset::naive_bayes

namespace leanset {

LearnerPtr make_naive_bayes(const NaiveBayesOptions& options) {
  return std::make_shared<naive_bayes::NaiveBayes>(options);
}

}  // namespace leanset
