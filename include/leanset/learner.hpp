#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/table.hpp"

namespace leanset {

class Communicator;

/// A table, with whatever a learner has worked out from it for all its models to share.
class PreparedTable {
 public:
  explicit PreparedTable(Table table) : table_(std::move(table)) {}
  virtual ~PreparedTable() = default;
  const Table& table() const { return table_; }

 private:
  Table table_;
};

/// A model that is bound to one table. It needs no other rank.
class Predictor {
 public:
  virtual ~Predictor() = default;
  /// [row, class], for these rows and the training table's classes. A row's scores add up to 1.
  virtual Grid<double> scores(std::span<const Row> rows) const = 0;
  /// For each row, a class that has its highest score. It may cost less than the scores do.
  virtual std::vector<ClassId> predict(std::span<const Row> rows) const;
  /// As `scores`, but a row whose class is plain may get 1 for it and 0 for the others, if that
  /// saves work. It serves a search for the rows that the model is unsure of.
  virtual Grid<double> rough_scores(std::span<const Row> rows) const { return scores(rows); }
};

/// What a learner has learnt. It may outlive the learner, and serves any conforming table.
class Model {
 public:
  virtual ~Model() = default;
  /// All ranks call it together. It is fastest on a table that its own learner has prepared. The
  /// model and the table must outlive the result.
  virtual std::unique_ptr<Predictor> bind(const Communicator& comm,
                                          const PreparedTable& table) const = 0;

  /// These two bind and score every row, on the calling thread.
  Grid<double> scores(const Table& table) const;
  std::vector<ClassId> predict(const Table& table) const;
};

/// Learners with the same identity train the same models, so they may share a curve's trials.
struct LearnerIdentity {
  std::string name;
  /// It rises whenever a change to the method changes its models.
  int version = 1;
  /// The values of the options that matter to this learner, by name.
  std::map<std::string, std::string> options;
};

/// What algorithms need to know of a learner.
struct Abilities {
  /// The ranks of a communicator can train one model together. If not, one rank trains it alone.
  bool shares_work = false;
  /// It classifies by the nearest training rows, so a condensed set of rows suits it.
  bool uses_nearest_rows = false;
  /// It learns from rows of the training table that are not in the sample.
  bool looks_beyond_sample = false;
};

/// A way to train models. Several threads may use one learner at once.
class Learner {
 public:
  virtual ~Learner() = default;
  virtual LearnerIdentity identity() const = 0;
  virtual Abilities abilities() const { return {}; }

  /// The work on a table, to train on or to score, that need not be repeated for each model. All
  /// ranks call it together, and hold the table whole.
  virtual std::shared_ptr<const PreparedTable> prepare(const Communicator& comm, Table table) const;
  /// Learns from one or more labelled rows of a table that `prepare` gave. The ranks of `comm` may
  /// share the work, and must all get the same model, whatever their number.
  virtual std::unique_ptr<Model> train(const Communicator& comm,
                                       const std::shared_ptr<const PreparedTable>& training,
                                       const Sample& sample, std::uint64_t seed) const = 0;

  /// Prepares and trains on every labelled row, on the calling thread.
  std::unique_ptr<Model> fit(const Table& training, std::uint64_t seed = 1) const;
};

using LearnerPtr = std::shared_ptr<const Learner>;

struct NaiveBayesOptions {
  /// Take the cuts from the whole training table, not from the sample. In a learning curve this
  /// lets test rows inform training; it exists to reproduce the paper.
  bool cuts_from_whole_table = false;
};
/// For `cuts_from_whole_table`.
inline constexpr std::array<std::string_view, 2> cut_source_names{"sample", "whole"};

struct KnnOptions {
  int neighbours = 1;
};

struct ForestOptions {
  int trees = 100;
  std::optional<int> max_depth;
  /// A node with under 20 rows is not split, unless it has one of a rare class. So a score rests on
  /// more rows than the nearest, and is more like a probability.
  bool smooth_leaves = false;
};

/// XGBoost's main settings, with the defaults of its Python package.
struct XgboostOptions {
  /// The rounds of boosting. With three classes or more, a round adds a tree for each.
  int trees = 100;
  int max_depth = 6;
  double learning_rate = 0.3;
  /// The shares of the rows and of the features that a tree sees.
  double subsample = 1;
  double colsample = 1;
  double min_child_weight = 1;
  /// The L2 penalty on the leaves' values.
  double lambda = 1;
};

struct SvmOptions {
  /// C, the penalty on errors.
  double cost = 1;
};

struct RbfKernel {
  /// By default it is set from the data.
  std::optional<double> gamma;
};

// Each throws a UsageError if an option is out of range.
LearnerPtr make_naive_bayes(const NaiveBayesOptions& options = {});
LearnerPtr make_gaussian_nb();
LearnerPtr make_forest(const ForestOptions& options = {});
LearnerPtr make_xgboost(const XgboostOptions& options = {});
LearnerPtr make_svm(const SvmOptions& options = {});
LearnerPtr make_svm_rbf(const SvmOptions& options = {}, const RbfKernel& kernel = {});
LearnerPtr make_knn(const KnnOptions& options = {});

/// The options of all those learners, for a caller who chooses one by its name.
struct LearnerOptions {
  NaiveBayesOptions naive_bayes;
  KnnOptions knn;
  ForestOptions forest;
  SvmOptions svm;
  RbfKernel kernel;
  XgboostOptions xgboost;
};

std::vector<std::string> learner_names();
LearnerPtr make_learner(std::string_view name, const LearnerOptions& options = {});

}  // namespace leanset
