// A threshold for a false positive rate, by conformal prediction (Vovk, Gammerman and Shafer,
// "Algorithmic learning in a random world", 2005). If a new normal row is scored just as n held-out
// ones were, it is as likely as any of them to have each rank. So it exceeds the k-th highest of
// their scores with chance k / (n + 1), and the threshold is that score for k = floor(fpr (n + 1)).
//
// So that every normal row both trains and is held out, there are several models. Each has all the
// attacks, and lacks one fold of the normal rows. The hash of a row's features picks its fold, and
// a new row goes to the model of its fold too. One model of all the rows would not score new rows
// as the held-out ones were scored, least of all the copies of its training rows.
//
// A forest gives most normal rows the score 0, and ties would leave the rate far from k / (n + 1).
// They are broken by how unusual a row is, so that the remaining alerts go where an unknown attack
// is likeliest, and then by the hash.

#include "classify/detector/detector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/assert.hpp"
#include "base/joined.hpp"
#include "leanset/error.hpp"
#include "parallel/map.hpp"
#include "table/distinct.hpp"
#include "table/pick.hpp"
#include "table/row_hash.hpp"

namespace leanset {
namespace {

/// Scores that differ only by the rounding of a sum are equal, and are written with few digits.
double rounded(double score) {
  return std::clamp(std::round(score * 1e12) / 1e12, 0.0, 1.0) + 0.0;
}

std::vector<Row> rows_where(std::size_t count, auto holds) {
  std::vector<Row> rows;
  for (Row row = 0; row < count; ++row) {
    if (holds(row)) rows.push_back(row);
  }
  return rows;
}

}  // namespace

Detector::Detector(const Communicator& comm, const Learner& learner, const Table& training,
                   std::uint64_t seed)
    : learner_(learner), seed_(seed), normal_classes_(training.normal_classes()) {
  train(comm, training);
}

Detector::Detector(const Communicator& comm, const Learner& learner, const HeldOut& held,
                   double fpr, std::uint64_t seed, Monitor& monitor)
    : learner_(learner), seed_(seed), normal_classes_(held.training.normal_classes()) {
  for (int fold = 0; fold < held.folds; ++fold) {
    monitor.progress("training", static_cast<double>(fold) / held.folds);
    const std::vector<Row> rows =
        rows_where(held.training.rows(), [&](Row row) { return held.training_folds[row] != fold; });
    if (rows.empty()) throw Error("every training row is a copy of a normal row that is held out");
    Table training = take_rows_on_host(comm, held.training, rows);
    if (!training.metadata.empty()) training = whole_distinct_rows(comm, shard_of(comm, training));
    train(comm, training);
    rarities_.emplace_back(training);
  }
  const std::vector<Suspicion> suspicions = score_held_out(comm, held);
  set_threshold(held.normal, suspicions, fpr);
  set_comparison(held.normal, suspicions);
}

void Detector::train(const Communicator& comm, const Table& training) {
  // A model cannot be sent to another rank. So if ranks cannot share the work, each does it all.
  const Communicator trainers = learner_.abilities().shares_work ? comm : Communicator();
  models_.push_back(
      learner_.train(trainers, learner_.prepare(trainers, training), all_rows(training), seed_));
  comm.barrier();
}

Predictions Detector::score(Fold fold, const Table& table) const {
  const Communicator alone;
  const auto prepared = learner_.prepare(alone, table);
  Predictions scored = predict_rows(
      *models_[fold]->bind(alone, *prepared), all_rows(table).rows,
      normal_classes_ > 0 ? AttackScores::wanted : AttackScores::skipped, normal_classes_);
  std::ranges::transform(scored.attack_scores, scored.attack_scores.begin(), rounded);
  return scored;
}

std::vector<Detector::Suspicion> Detector::score_held_out(const Communicator& comm,
                                                          const HeldOut& held) const {
  const Hashes hashes = hash_features(held.normal);
  std::vector<Suspicion> suspicions(hashes.size());
  for (int fold = 0; fold < held.folds; ++fold) {
    const std::vector<Row> rows =
        rows_where(hashes.size(), [&](Row row) { return held.normal_folds[row] == fold; });
    const Run part = comm.part_of(rows.size());
    const std::span<const Row> own_rows = std::span(rows).subspan(part.first, part.count);
    std::vector<Suspicion> own;
    if (!own_rows.empty()) {
      const Predictions scored = score(fold, take_rows(held.normal, own_rows));
      const std::vector<std::uint32_t> rarity = rarities_[fold].of(held.normal, own_rows);
      for (std::size_t at = 0; at < own_rows.size(); ++at) {
        own.push_back({scored.attack_scores[at], rarity[at], hashes[own_rows[at]]});
      }
    }
    const std::vector<Suspicion> all = joined(comm.all_gather(own));
    for (std::size_t at = 0; at < rows.size(); ++at) suspicions[rows[at]] = all[at];
  }
  return suspicions;
}

// Copies count, as they do in the rate. A row's copies all raise an alert or none does, so the new
// row, which is the 1 of n + 1, has the mean weight of a distinct row.
void Detector::set_threshold(const Table& normal, std::span<const Suspicion> suspicions,
                             double fpr) {
  std::vector<Row> order = all_rows(normal).rows;
  std::ranges::sort(order, std::greater(), [&](Row row) { return suspicions[row]; });
  const std::int64_t distinct = count_distinct(normal);
  LEANSET_ASSERT(distinct >= normal_rows_needed(fpr));
  Weight total = 0;
  for (const Row row : order) total += normal.weight(row);
  const double mean = static_cast<double>(total) / static_cast<double>(distinct);
  const auto rate_of = [&](Weight above) {
    return (static_cast<double>(above) + mean) / (static_cast<double>(total) + mean);
  };

  AlertThreshold threshold{.fpr = fpr,
                           .expected_fpr = rate_of(0),
                           .normal_rows = distinct,
                           .models = static_cast<int>(models_.size())};
  limit_ = suspicions[order.front()];
  Weight above = 0;
  for (const Row row : order) {
    if (suspicions[row] != limit_) {
      if (rate_of(above) > fpr * (1 + 1e-12)) break;
      limit_ = suspicions[row];
      threshold.expected_fpr = rate_of(above);
      ++threshold.rows_above;
    }
    above += normal.weight(row);
  }
  threshold.score = limit_.attack_score;
  threshold_ = threshold;
}

void Detector::set_comparison(const Table& normal, std::span<const Suspicion> suspicions) {
  std::vector<Row> quiet =
      rows_where(suspicions.size(), [&](Row row) { return suspicions[row] <= limit_; });
  std::ranges::sort(quiet, {}, [&](Row row) { return suspicions[row].attack_score; });
  Weight total = 0;
  for (const Row row : quiet) total += normal.weight(row);
  Weight below = 0;
  for (const Row row : quiet) {
    const double score = suspicions[row].attack_score;
    if (score != comparison_.lower_quartile && 4 * below >= total) break;
    comparison_.lower_quartile = score;
    below += normal.weight(row);
  }
  comparison_.held_out_share = static_cast<double>(total - below) / static_cast<double>(total);
}

std::vector<std::uint8_t> Detector::find_alerts(Fold fold, const Table& table,
                                                const Predictions& scored,
                                                std::span<const std::uint64_t> hashes) const {
  const std::vector<double>& scores = scored.attack_scores;
  std::vector<std::uint8_t> alerts(scores.size());
  for (std::size_t row = 0; row < alerts.size(); ++row) {
    alerts[row] =
        threshold_ ? scores[row] > limit_.attack_score : scored.classes[row] >= normal_classes_;
  }
  if (!threshold_) return alerts;
  const std::vector<Row> tied =
      rows_where(scores.size(), [&](Row row) { return scores[row] == limit_.attack_score; });
  const std::vector<std::uint32_t> rarity = rarities_[fold].of(table, tied);
  for (std::size_t at = 0; at < tied.size(); ++at) {
    alerts[tied[at]] = Suspicion{limit_.attack_score, rarity[at], hashes[tied[at]]} > limit_;
  }
  return alerts;
}

Detections Detector::detect(const Table& table) const {
  // Traffic repeats itself, so only the first of a row's copies is scored.
  const RowGroups copies = group_by_features(table);
  const Hashes hashes = threshold_ ? hash_features(table) : Hashes(table.rows());
  const int folds = static_cast<int>(models_.size());
  std::vector<std::vector<Row>> rows_of_fold(folds);
  for (const Row row : copies.first_row) {
    rows_of_fold[fold_of(hashes[row], folds, seed_)].push_back(row);
  }

  const std::size_t scored_rows = normal_classes_ > 0 ? table.rows() : 0;
  Detections found{std::vector<ClassId>(table.rows()), std::vector<double>(scored_rows),
                   std::vector<std::uint8_t>(scored_rows)};
  for (int fold = 0; fold < folds; ++fold) {
    const std::vector<Row>& rows = rows_of_fold[fold];
    if (rows.empty()) continue;
    const Table own = rows.size() == table.rows() ? table : take_rows(table, rows);
    const Predictions scored = score(fold, own);
    const std::vector<std::uint8_t> alerts = find_alerts(fold, own, scored, pick(hashes, rows));
    for (std::size_t at = 0; at < rows.size(); ++at) {
      found.classes[rows[at]] = scored.classes[at];
      if (normal_classes_ == 0) continue;
      found.attack_scores[rows[at]] = scored.attack_scores[at];
      found.alerts[rows[at]] = alerts[at];
    }
  }
  for (Row row = 0; row < table.rows(); ++row) {
    const Row first = copies.first_row[copies.group_of_row[row]];
    found.classes[row] = found.classes[first];
    if (normal_classes_ == 0) continue;
    found.attack_scores[row] = found.attack_scores[first];
    found.alerts[row] = found.alerts[first];
  }
  return found;
}

}  // namespace leanset
