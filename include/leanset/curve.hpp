#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/context.hpp"
#include "leanset/data.hpp"
#include "leanset/evaluate.hpp"
#include "leanset/forecast.hpp"
#include "leanset/learner.hpp"
#include "leanset/results.hpp"

namespace leanset {

/// `picked` replays the loop of `pick` with the labels hidden, beside random labelling.
enum class Sampling { random, stratified, picked };
inline constexpr std::array<std::string_view, 3> sampling_names{"random", "stratified", "picked"};

/// Whether identical rows count once, or as they stand.
enum class Duplicates { once, keep };
inline constexpr std::array<std::string_view, 2> duplicates_names{"once", "keep"};

/// Brings every class of a training sample up to the largest, or down to the smallest.
enum class Rebalance { none, over, under };
inline constexpr std::array<std::string_view, 3> rebalance_names{"none", "over", "under"};

struct CurveOptions {
  /// The trials at each of the sizes that are given, unless `repeats` or `repeats_by_size` is.
  static constexpr int default_repeats = 10;
  /// The same if the sampling is `picked`, where each repeat is one replay.
  static constexpr int default_replays = 5;
  static constexpr std::int64_t default_pool_rows = 2'000'000;

  ReadOptions reading;
  /// Without them, a trial is tested on the rows that it did not draw.
  TestRows test;
  /// Rows ("5000"), shares ("2.5%") and ranges ("FIRST:LAST:STEP"). If empty, they are geometric,
  /// up to 80% of the rows, or up to all of them if the test rows are fixed. Picked rows go from
  /// 100 to 4,600.
  std::vector<std::string> sizes;
  /// The trials at each size.
  std::optional<int> repeats;
  LearnerPtr learner = make_forest();
  Sampling sampling = Sampling::random;
  Rebalance rebalance = Rebalance::none;
  /// Draw only this class's rows, and train on all those of the others.
  std::string grow;
  ForecastOptions forecast;
  /// Results of `curve` on the same data, whose trials are kept. Their sizes and repeats are then
  /// the defaults.
  std::optional<Results> extend;
  std::uint64_t seed = 1;
  Duplicates duplicates = Duplicates::once;
  /// From 16 trials at a small size to 3 at a large one, as when neither sizes nor repeats are
  /// given.
  bool repeats_by_size = false;
  /// If there are more training rows than this, or more fixed test rows, the trials use a random
  /// sample of them. If absent, it is `default_pool_rows`, or more if `sizes` or `grow` need more.
  std::optional<std::int64_t> pool_rows;
};

/// How a curve's trials were trained and tested. A text is empty if its option was not in use.
struct Protocol {
  std::string holdout;
  std::string order_by;
  std::string group_by;
  Sampling sampling = Sampling::random;
  Rebalance rebalance = Rebalance::none;
  bool cuts_from_whole_table = false;
  /// The distinct rows that were taken out of a fixed test set, as training rows have their
  /// features.
  Weight test_rows_left_out = 0;
  /// [class]: the rows of a fixed test set, before those were taken out or any were merged.
  std::vector<Weight> test_rows_as_read;
};

/// What the trials of a learning curve measured. Every score follows from it.
struct Curve {
  std::string classifier;
  std::vector<std::string> classes;
  /// The training rows of each class that the user has.
  std::vector<Weight> available;
  /// If not empty, the sizes count this class's rows alone, and the other classes are held fixed.
  std::string grown_class;
  /// The rows of a fixed test set. If 0, each trial is tested on the rows that it did not draw.
  Weight fixed_test_rows = 0;
  /// Stands for the data and the options. Curves with the same key have the same trials.
  std::string trials_key;
  std::vector<std::int64_t> sizes;
  Grid<Weight> training_counts;           ///< [size, repeat, class], before any rebalancing
  Grid<SparseConfusion> confusion;        ///< [size, repeat]
  Grid<SparseConfusion> novel_confusion;  ///< of the test rows that have no identical training row
  /// If `once`, every size and count is of distinct rows.
  Duplicates duplicates = Duplicates::keep;
  /// [size]: its trials are the first so many repeats. If empty, every size has them all.
  std::vector<std::int64_t> planned_repeats;
  /// The false positive rates at which alerts were counted, in rising order. There may be none.
  std::vector<double> fprs;
  Grid<Weight> alerts;  ///< [size, repeat, rate, class]: the test rows that raise an alert
  /// Where alerts were counted, so many of the first classes are normal.
  std::size_t normal_classes = 1;
  /// If not 0, the training rows or the fixed test rows were more than this, and the trials used a
  /// random sample of them. `available`, `fixed_test_rows` and the test counts stand for them all.
  std::int64_t pool_rows = 0;
  /// [class]: the rows in the sample of each side, or empty if that side is whole. Rare classes
  /// have more than their share, so the sum may pass `pool_rows`.
  std::vector<Weight> sampled;
  std::vector<Weight> sampled_test;

  /// The most at any size.
  std::size_t repeats() const { return confusion.shape[1]; }
  std::size_t repeats_at(std::size_t size) const {
    return planned_repeats.empty() ? repeats() : static_cast<std::size_t>(planned_repeats[size]);
  }
  /// Only a checkpoint has planned trials that are not measured.
  bool is_measured(std::size_t size, std::size_t repeat) const {
    return std::ranges::max(training_counts.slice(size, repeat)) > 0;
  }
};

/// Trials that train on each class's earlier rows, and test on its latest.
struct LaterTraffic {
  std::string time_column;
  /// It has one size: the learning curve's largest, or all the earlier rows if they are fewer.
  Curve trials;
};

/// What `Sampling::picked` measures, besides the Curve of the picked rows.
struct Replay {
  /// [repeat, label]: the input's rows, in the order in which they were labelled. A trial trains on
  /// the first so many. In a checkpoint, those that are still to pick are -1.
  Grid<std::int64_t> source_rows;
  /// [repeat, class]: the labels up to the class's first row, or 0 if the replay met none.
  Grid<std::int64_t> found_at;
  /// Random labelling, on the same test rows: at the Curve's sizes, and on up to the whole pool.
  Curve random;
};

/// The labels from which one way of labelling meets a target. All are NaN if it never does.
struct LabelsNeeded {
  /// NaN if the sizes on either side are too far apart. `lower` and `upper` are then those sizes,
  /// and `lower` is 0 if the target is met at the smallest size.
  double estimate;
  /// Where a run that is one standard deviation better, or worse, than the mean meets the target.
  /// `upper` is NaN if the worse one does not within the sizes that were measured.
  double lower;
  double upper;
};

struct LabelTarget {
  /// Its place in `LabelBudget::series`.
  std::size_t series;
  double score;
  LabelsNeeded picked;
  LabelsNeeded random;
};

/// What a Replay says of the labels that are needed. It speaks of no size past the pool's.
struct LabelBudget {
  /// A series' target, if none is given, is this far below the score of the whole pool.
  static constexpr double default_shortfall = 0.01;

  Metric metric;
  std::vector<std::string> series;
  std::vector<double> whole_pool;  ///< [series]: the score with every row of the pool labelled
  bool targets_are_given = false;
  std::vector<LabelTarget> targets;
  /// Those of `FitOptions::at`, or else a few that were measured.
  std::vector<std::int64_t> sizes;
  /// [size, series]. Past the replay's end, a score is a forecast, and never above `whole_pool`.
  Grid<double> picked;
  Grid<double> random;
  /// The mean labels until every class of the pool has one. NaN if a replay ended before that.
  double picked_to_find_all = 0;
  double random_to_find_all = 0;
};

/// A small sample of the two classes that are confused most, for a scatter matrix.
struct Overlap {
  std::vector<std::string> classes;
  /// The numeric features that tell the two apart best, the best first.
  std::vector<std::string> features;
  Grid<double> values;      ///< [row, feature]
  std::vector<int> labels;  ///< [row]: 0 or 1
};

/// Measures a learning curve for each class, fits it and forecasts. The results have a
/// DataSummary, a Protocol, a Curve, an Analysis and, if classes are confused, an Overlap. If the
/// rows have times and no test rows were asked for, they have a LaterTraffic too. With
/// `Sampling::picked`, a Replay and a LabelBudget take the Analysis's place.
Results curve(const Input& input, const CurveOptions& options = {}, const Context& context = {});

}  // namespace leanset
