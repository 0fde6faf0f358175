#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/context.hpp"
#include "leanset/data.hpp"
#include "leanset/evaluate.hpp"
#include "leanset/learner.hpp"
#include "leanset/rank.hpp"
#include "leanset/results.hpp"

namespace leanset {

/// What k-means sees of a value. `automatic` is asinh for a heavy tail, and linear otherwise.
enum class Scale { automatic, linear, asinh };
inline constexpr std::array<std::string_view, 3> scale_names{"auto", "linear", "asinh"};

/// Ways to drop rows that merging has left, in the order that they are applied.
struct Thinning {
  /// Draw this many rows, each class in proportion to the square root of its number of rows.
  std::optional<std::int64_t> sample;
  /// Keep the rows that 1-NN needs, by Hart's condensed and Gates's reduced nearest neighbour. A
  /// dropped row's weight goes to the nearest kept row of its class. The next four say how.
  bool condense = false;
  /// First drop the rows that their nearest neighbours outvote (Wilson's editing). The result is
  /// smaller, and often better where classes overlap, but a rare class can suffer.
  bool drop_outvoted = false;
  /// The share of each class's weight that 1-NN on the kept rows may wrongly take from it or give
  /// to it. Even 0.001 or 0.01 gives a much smaller result.
  double tolerance = 0;
  /// Then keep more rows, to put a margin around each rare class.
  bool guard_rare = false;
  /// And around every class: each row is then so many times as far from the nearest kept row of
  /// another class as from that of its own.
  double margin = 1;
  /// A class keeps at least this many rows (1 or more), or all that it has.
  std::int64_t min_per_class = 1;
  /// The classes that keep all their rows, in rising order.
  std::vector<ClassId> whole_classes;
  std::uint64_t seed = 1;

  /// The fewest rows that the class keeps, if it has so many.
  std::int64_t minimum_of(std::size_t label) const;
  bool drops_rows() const { return sample || condense; }
  bool operator==(const Thinning&) const = default;
};

/// The settings of one reduction.
struct HdrOptions {
  /// A value of `bins` that only the search uses, with `originals`: just equal rows are merged.
  static constexpr int no_bins = 0;

  /// k: the most bins that a numeric feature gets.
  int bins = 25;
  Scale scale = Scale::automatic;
  /// Stand for each set of merged rows by one of them, with its raw values, and not by their bins.
  bool originals = false;
  /// Keep the count of merged rows as a weight. Without it the result is the paper's.
  bool weights = true;
  /// Beyond the paper; none by default.
  Thinning thinning;

  bool operator==(const HdrOptions&) const = default;
};

struct ReduceOptions {
  static constexpr double default_max_loss = 0.005;

  ReadOptions reading;
  /// With them, the learners are trained on the reduced rows, on all rows and on a random sample.
  TestRows test;
  /// As in RankOptions.
  std::optional<std::int64_t> queries;
  /// These are as in HdrOptions, which has their defaults. The search leaves alone those given.
  std::optional<int> bins;
  std::optional<Scale> scale;
  bool weights = true;
  bool originals = false;
  /// Then keep only the rows that 1-NN needs.
  bool condense = false;
  /// The fewest rows that condensing or the search leaves a class.
  std::optional<std::int64_t> min_per_class;
  /// Search for the smallest reduction that suits the first learner.
  bool automatic = false;
  /// How far the search may let accuracy and macro-F1 fall. Its other limits are in proportion.
  std::optional<double> max_loss;
  /// Search for the best reduction of at most this size instead.
  std::optional<std::int64_t> max_rows;
  /// A file for the reduced rows: .csv or .arff, and then .gz to compress. "-" is standard output.
  std::string export_path;
  /// If there are none, the forest, or with `condense` 1-NN.
  std::vector<LearnerPtr> learners;
  std::uint64_t seed = 1;
  /// A false positive rate, such as "0.1%", at which the recall is measured, and kept by the
  /// search. By default it is 1%.
  std::string fpr;

  /// Whether the search keeps rows of the input as they are. It does unless the first learner uses
  /// the nearest rows, or one of HDR's own options is given.
  bool chooses_rows() const;
};

/// Bins that cover the whole number line, in the feature's own units.
struct Bins {
  Scale scale = Scale::linear;
  std::vector<double> centres;
  /// Midway between the centres on the scale. A value equal to an edge is in the bin below it.
  std::vector<double> edges;
};

struct KeptFeature {
  std::string name;
  /// None for a categorical feature.
  std::optional<Bins> bins;
  /// A categorical feature's values in the training rows.
  std::vector<std::string> values;
};

/// What became of one class's rows.
struct ClassRows {
  std::string name;
  Weight before = 0;
  std::int64_t distinct_before = 0;
  std::int64_t after = 0;
  /// The rows, among `distinct_before` and `after`, whose features another class has too.
  std::int64_t conflicting_before = 0;
  std::int64_t conflicting_after = 0;
};

struct ReducedRows {
  Bulk codes;  ///< [row, feature]: a bin's number or a value's place, from 0; -1 is missing
  Bulk labels;
  Bulk weights;
};

/// A reduction as an archive keeps it.
struct ReductionRecord {
  HdrOptions options;
  std::vector<KeptFeature> features;
  std::vector<ClassRows> classes;
  /// Neither `apply` nor a report needs them.
  std::optional<ReducedRows> rows;

  Weight rows_before() const;
  std::int64_t rows_after() const;
};

/// A reduction to some rows of the input, as they are.
struct RowSelection {
  std::vector<ClassRows> classes;
  /// Their positions among the data rows of the input, from 0 and in rising order.
  std::vector<std::int64_t> source_rows;
};

/// What a detector is judged by.
enum class Criterion { accuracy, macro_f, class_f, false_positive_rate, recall_at_fpr };
inline constexpr std::array<std::string_view, 5> criterion_names{
    "accuracy", "macro_f", "class_f", "false_positive_rate", "recall_at_fpr"};

/// One criterion, of models that were trained on all the rows and on the reduced ones.
struct Loss {
  Criterion criterion = Criterion::accuracy;
  /// The class, if the criterion is `class_f`.
  std::string class_name;
  double all_rows = 0;
  double reduced = 0;
  /// How much worse the search promises that it gets at most.
  double allowed = 0;
  /// The standard error of the difference.
  double error = 0;

  double amount() const {
    return criterion == Criterion::false_positive_rate ? reduced - all_rows : all_rows - reduced;
  }
  /// Whether it passes what is allowed by over so many standard errors.
  bool exceeds(double errors = 0) const { return amount() > allowed + errors * error; }
  /// It is negative for a loss that is within the limit.
  double errors_past_limit() const { return (amount() - allowed) / error; }
};

/// What a reduction cost on test rows. Each list has an evaluation for each classifier.
struct Assessment {
  std::vector<Evaluation> reduced;
  /// Trained on all the rows and features.
  std::vector<Evaluation> baseline;
  /// Trained on a stratified random sample of as many raw rows as the reduction has.
  std::vector<Evaluation> random_sample;
  /// Trained on as many raw rows again, with every class cut down to the same count.
  std::vector<Evaluation> capped_classes;
  /// What a promise covers, for the first classifier.
  std::vector<Loss> losses;
};

/// A candidate's size and scores on the validation rows.
struct Quality {
  /// The mean over the folds, each of which trains on about four fifths of the data.
  std::int64_t rows = 0;
  double accuracy = 0;
  double macro_f = 0;
  /// The standard errors of their differences from the unreduced rows' scores.
  double accuracy_error = 0;
  double macro_f_error = 0;
};

enum class FeatureSet {
  selected,  ///< HDR's
  widened,   ///< those, and the ones that best tell each class from the others
  all,
};
inline constexpr std::array<std::string_view, 3> feature_set_names{"selected", "widened", "all"};

struct Candidate {
  FeatureSet feature_set = FeatureSet::selected;
  std::int64_t feature_count = 0;
  HdrOptions options;
  Quality quality;
  /// On the validation rows. An archive keeps those of the chosen candidate.
  std::vector<Loss> losses;
  /// Whether it passed the search's test, which allows for the standard errors.
  bool keeps_promise = false;
};

struct Search {
  std::string classifier;
  double max_loss = 0;
  double fpr = 0;
  std::optional<std::int64_t> max_rows;
  int folds = 0;
  std::int64_t validation_rows = 0;
  /// The classes that have too few validation rows to be thinned, in byte order.
  std::vector<std::string> kept_whole;
  Quality unreduced;
  /// Smallest first.
  std::vector<Candidate> candidates;
  std::size_t chosen = 0;

  /// Whether no other candidate is as small, as accurate and as high in macro-F1.
  bool on_frontier(std::size_t candidate) const;
};

/// The search for the fewest rows of the input that keep the promise.
struct RowSearch {
  struct Step {
    std::int64_t rows = 0;
    /// On the validation rows.
    std::vector<Loss> losses;
  };

  std::string classifier;
  double max_loss = 0;
  double fpr = 0;
  std::optional<std::int64_t> max_rows;
  std::int64_t validation_rows = 0;
  /// The classes that have too few rows, times or groups to be cut.
  std::vector<std::string> kept_whole;
  /// Each has the rows of the one before, and more.
  std::vector<Step> steps;
  /// If there is none, no step kept the promise, and every training row is kept.
  std::optional<std::int64_t> chosen;
};

/// If `chooses_rows()`, keeps some rows as they are, and gives a RowSelection and a RowSearch. Else
/// it selects features, bins them and merges equal rows, and gives a Ranking, a ReductionRecord and
/// after a search a Search. There is always a DataSummary, and with test rows an Assessment.
Results reduce(const Input& input, const ReduceOptions& options = {}, const Context& context = {});

struct ApplyOptions {
  /// Only `label`, `label_from_file`, `rename`, `missing`, `encoding` and `head` are used.
  ReadOptions reading;
  /// As in ReduceOptions, but required.
  std::string export_path;
  /// If set, it is given each piece of the new rows, and returns the rows to write in its place.
  std::function<Table(const Table& piece)> filter = {};
};

struct Applied {
  std::int64_t rows = 0;
  /// For each feature, its cells with a categorical value that no training row had.
  std::vector<std::int64_t> unseen_cells;
};

/// Puts new rows, labelled or not, through a reduction: one out for each one in, a piece at a time.
Applied apply(const Results& reduction, const Input& input, const ApplyOptions& options,
              const Context& context = {});

}  // namespace leanset
