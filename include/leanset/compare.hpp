#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/context.hpp"
#include "leanset/data.hpp"
#include "leanset/evaluate.hpp"
#include "leanset/learner.hpp"
#include "leanset/rank.hpp"
#include "leanset/reduce.hpp"
#include "leanset/results.hpp"

namespace leanset {

struct CompareOptions {
  ReadOptions reading;
  /// The test rows must be given.
  TestRows test;
  /// As in RankOptions.
  std::optional<std::int64_t> queries;
  /// HDR's values of k. OneR + AP keeps as many features and rows as the largest does.
  std::vector<int> bins{5, 10, 25};
  Scale scale = Scale::automatic;
  /// As in HdrOptions, for HDR and for OneR + AP. The search always keeps weights.
  bool weights = true;
  /// Parts of the training rows on which to time HDR and OneR + AP: "5000", "10%".
  std::vector<std::string> volumes;
  /// The search for settings is made for the first.
  std::vector<LearnerPtr> learners{make_knn(), make_svm()};
  std::uint64_t seed = 1;
};

enum class ReductionMethod { none, hdr, one_r_exemplars, automatic, random_sample };

/// One way to reduce the training rows, and what it left.
struct Configuration {
  /// "no reduction", "HDR k=25", ...
  std::string name;
  ReductionMethod method = ReductionMethod::none;
  /// HDR's k, and 0 for the other methods.
  int bins = 0;
  std::int64_t rows = 0;
  std::int64_t features = 0;
  double reduction_seconds = 0;
};

/// The HDR paper's Tables 1 and 2, and the numbers behind its Figures 1 and 2.
struct Comparison {
  std::vector<std::string> classes;
  bool has_normal_class = false;
  std::vector<std::string> classifiers;
  /// The first is the unreduced data. A random sample follows the one whose size it has.
  std::vector<Configuration> configurations;
  Grid<SparseConfusion> confusion;      ///< [configuration, classifier]
  Grid<double> training_seconds;        ///< [configuration, classifier]
  Grid<double> classification_seconds;  ///< [configuration, classifier]: Figure 2
  /// For each feature of the data: its OneR score, by which OneR + AP chose.
  std::vector<double> one_r;

  /// Figure 1, if it was asked for: parts of the training data, in rows.
  std::vector<std::int64_t> volumes;
  /// The names of the configurations that were timed on them.
  std::vector<std::string> timed;
  Grid<double> volume_seconds;  ///< [volume, timed]
  /// As in Table.
  std::size_t further_normal_classes = 0;

  std::size_t normal_classes() const { return has_normal_class ? 1 + further_normal_classes : 0; }
  /// One of `confusion`, as `score` takes it.
  std::vector<Weight> dense_confusion(std::size_t configuration, std::size_t classifier) const {
    return to_dense(confusion(configuration, classifier), classes.size());
  }
};

/// Sets HDR beside OneR with affinity propagation, the search, random samples and no reduction. The
/// results have a DataSummary and a Comparison.
Results compare(const Input& input, const CompareOptions& options, const Context& context = {});

}  // namespace leanset
