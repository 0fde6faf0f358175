#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "classify/evaluation.hpp"
#include "leanset/array.hpp"
#include "leanset/reduce.hpp"

// What a model loses by being trained on fewer rows, and how sure that is. Both models classify the
// same rows, and the standard error of each difference is that of the delete-a-group jackknife
// (Kott, 2001). Two models can agree on all of a rare class's few rows by chance, and the jackknife
// would then see no doubt. So each variance also gets that of one more row on which they differ,
// much as in Agresti and Min's (2005) interval for paired proportions.
//
// The recall at a false positive rate rests on a quantile, and moves in steps, which leaving out
// one block seldom reveals. Its replicates leave out half of the blocks (Shao and Wu, 1989).

namespace leanset {

/// What a search promises of a model that is trained on the reduced rows.
struct Promise {
  /// How far accuracy and macro-F1 may fall. The other criteria's limits are in proportion to it.
  double max_loss = ReduceOptions::default_max_loss;
  /// The rate at which the recall is kept.
  double fpr = 0.01;
};

/// How much worse a criterion may get, given its value for a model of all the rows.
double allowed_loss(Criterion criterion, double of_all_rows, double max_loss);

/// Compares two models' predictions of the same rows, by every criterion that those rows can show.
/// Each row of the table is one draw, whatever its weight.
std::vector<Loss> measure_losses(const Table& test, const Predictions& of_all_rows,
                                 const Predictions& of_reduced, const Promise& promise);

/// Units go to folds in turn, so a number coprime to theirs spreads each fold over all the blocks.
inline constexpr std::size_t jackknife_blocks = 21;

struct TestRow {
  ClassId actual;
  /// Rows that are not independent of each other must share a block.
  std::uint8_t block;
  Weight weight;
};

/// What a model got right, in whole numbers, so that tallies add up to the same in any order.
/// Unlike a confusion matrix, it is linear in the classes.
struct Tally {
  /// [block, class, actual or predicted or both, or actual and predicted to be an attack]
  Grid<Weight> counts;
  /// The attacks that raise an alert in each half of the blocks, and then in all of them. It is
  /// empty without attack scores.
  std::vector<Weight> alerts;

  void add(const Tally& other);
};

/// The tally of no rows.
Tally empty_tally(std::size_t classes, bool has_attack_scores);

/// Attack scores are used if the predictions have them. There must then be a normal class.
Tally tally_predictions(std::span<const TestRow> rows, std::size_t classes,
                        std::size_t normal_classes, const Predictions& predictions, double fpr);

/// The tallies are of the same rows. `table` gives the classes, and `draws` each one's rows. The
/// losses are in the order of `Criterion`.
std::vector<Loss> compare_tallies(const Tally& of_all_rows, const Tally& of_reduced,
                                  const Table& table, std::span<const std::int64_t> draws,
                                  double max_loss);

}  // namespace leanset
