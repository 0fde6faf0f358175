#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/context.hpp"
#include "leanset/data.hpp"
#include "leanset/learner.hpp"
#include "leanset/results.hpp"

// What can be done with rows that have no label: pick some to label, or predict them all.

namespace leanset {

struct PickOptions {
  /// `head` limits only the first input that is read. A pool that follows it is read whole.
  ReadOptions reading;
  /// The rows to choose from. Any labels that they have are ignored. If it is empty, the pool is
  /// the input's unlabelled rows that are in no earlier batch.
  Input pool;
  /// The rows in the batch.
  std::int64_t count = 100;
  /// The share of them that is drawn at random, to test on later. It may be "0".
  std::string random_share = "10%";
  LearnerPtr learner = make_forest();
  std::uint64_t seed = 1;
  /// Where to write the batch, if anywhere: a .csv or .csv.gz file, or "-" for standard output.
  std::string export_path;
};

enum class PickReason { unsure, like_rare, unlike, random };
inline constexpr std::array<std::string_view, 4> pick_reason_names{"unsure", "like_rare", "unlike",
                                                                   "random"};

struct PickedRow {
  /// Its position, from 0, among the data rows of the files that the pool came from.
  std::int64_t source_row = 0;
  PickReason reason = PickReason::random;
  /// The model's class for it. It is empty if there were no labels to learn from.
  std::string guess;
  /// The second class of a row that the model is unsure of, or the rare class that a row is like.
  std::string other_class;
};

/// The rows to label next.
struct PickedBatch {
  /// In the pool's order. They are fewer than `wanted_rows` only if the pool had no more new ones.
  std::vector<PickedRow> rows;
  std::int64_t wanted_rows = 0;
  /// The column that the analyst is to fill in.
  std::string label;

  std::vector<std::string> pool_names;
  std::vector<std::string> pool_checksums;
  /// With their copies, and with those that are labelled or picked already.
  std::int64_t pool_rows = 0;

  std::string classifier;
  /// The classes that the model learnt, and the distinct rows that it had of each.
  std::vector<std::string> classes;
  std::vector<Weight> training_counts;
  /// The labelled rows that were drawn at random. They are for testing, so the model saw none.
  std::int64_t test_rows = 0;
  /// The rows of earlier batches that have no label yet.
  std::int64_t waiting_rows = 0;
};

/// Chooses the rows that are most worth a label. `labelled` may have earlier batches, filled in or
/// not, and may be empty if there is a pool. No copy of a labelled row, or of a row of a batch, is
/// chosen. The results have a PickedBatch, and a DataSummary of the first input that is read.
Results pick(const Input& labelled, const PickOptions& options, const Context& context = {});

struct PredictOptions {
  /// Of the training rows. The new rows share only the missing words and the encoding.
  ReadOptions reading;
  /// The new rows. They are required.
  Input on;
  LearnerPtr learner = make_forest();
  /// The share of normal rows that may raise an alert, such as "0.1%". If it is empty, a row raises
  /// one when its predicted class is an attack.
  std::string fpr;
  /// Traffic whose normal and unlabelled rows set the threshold, in place of the training rows'.
  Input calibrate;
  /// It ends in .csv or .csv.gz, or is "-" for standard output. If it is empty, the new rows are
  /// only counted.
  std::string export_path;
  std::uint64_t seed = 1;
  /// Whether the results get a RowPredictions, whose memory grows with the new rows.
  bool keeps_predictions = false;
};

/// Which normal rows set a threshold.
enum class ThresholdRows : std::uint8_t {
  all,          ///< those of the training data
  random,       ///< those that `pick` drew at random
  unpicked,     ///< those, and the ones that are from no batch
  latest,       ///< by ReadOptions::order_by
  by_group,     ///< all, each left out with its whole group
  calibration,  ///< those of PredictOptions::calibrate
};
inline constexpr std::array<std::string_view, 6> threshold_rows_names{
    "all", "random", "unpicked", "latest", "by_group", "calibration"};

/// A row raises an alert if its attack score is higher than `score`. Of the rows that have exactly
/// that score, those with the most unusual values do.
struct AlertThreshold {
  /// The rate that was asked for, and the one to expect, which is no higher.
  double fpr = 0;
  double expected_fpr = 0;
  double score = 0;
  ThresholdRows source = ThresholdRows::all;
  /// The distinct normal rows that set it, and how many of them would raise an alert.
  std::int64_t normal_rows = 0;
  std::int64_t rows_above = 0;
  /// The rows of PredictOptions::calibrate that have no label, and were taken to be normal.
  std::int64_t unlabelled_rows = 0;
  /// Each of these models left out a part of the normal rows, and scored a part of the new ones.
  int models = 1;
};

/// Whether the new rows are like the normal rows that set the threshold. If they are, the two
/// shares are alike, or missed attacks make the new rows' higher. Only rows without an alert count.
struct ScoreComparison {
  /// Of the attack scores of the rows that set the threshold.
  double lower_quartile = 0;
  /// The shares of those rows, and of the new ones, that have a higher score.
  double held_out_share = 0;
  double new_share = 0;
};

/// What became of the new rows.
struct Alerts {
  std::string classifier;
  std::int64_t rows = 0;
  std::vector<std::string> classes;
  /// Without one there are no attack scores and no alerts.
  bool has_normal_class = false;
  /// By predicted class: the rows, and those of them that raised an alert.
  std::vector<Weight> predicted;
  std::vector<Weight> alerts;
  /// The rows that have a category which no training row has.
  std::int64_t rows_with_unseen_values = 0;
  /// The numeric features in which new rows have words, and how many. Those count as missing cells.
  std::vector<std::string> features_with_words;
  std::vector<Weight> word_counts;
  std::optional<AlertThreshold> threshold;
  std::optional<ScoreComparison> comparison;
};

/// What each new row was given, in order. Every rank gets it, and no archive stores it.
struct RowPredictions {
  /// Places in Alerts::classes.
  std::vector<ClassId> classes;
  /// Without a normal class these two are empty.
  std::vector<double> attack_scores;
  std::vector<std::uint8_t> alerts;
};

/// Trains on the input, and writes each new row with the columns `predicted`, `attack_score` and
/// `alert`. The new rows are read a bounded piece at a time. The results have a DataSummary and
/// Alerts.
Results predict(const Input& input, const PredictOptions& options, const Context& context = {});

}  // namespace leanset
