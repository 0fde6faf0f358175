#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "classify/detector/held_out.hpp"
#include "classify/detector/rarity.hpp"
#include "classify/evaluation.hpp"
#include "leanset/learner.hpp"
#include "leanset/unlabelled.hpp"
#include "parallel/communicator.hpp"
#include "parallel/monitor.hpp"

namespace leanset {

struct Detections {
  /// For each row. Without a normal class there are only classes.
  std::vector<ClassId> classes;
  std::vector<double> attack_scores;
  std::vector<std::uint8_t> alerts;
};

/// Trained models, and the rule by which a row raises an alert. All ranks make it together, and
/// each can then use it alone. The learner must outlive it.
class Detector {
 public:
  /// One model of all the rows, which alerts on a row that it takes for an attack.
  Detector(const Communicator& comm, const Learner& learner, const Table& training,
           std::uint64_t seed);
  /// It alerts on the share `fpr` of normal rows. At least `normal_rows_needed` must be held out.
  Detector(const Communicator& comm, const Learner& learner, const HeldOut& held, double fpr,
           std::uint64_t seed, Monitor& monitor);

  /// Its `source` and `unlabelled_rows` are left to the caller.
  const std::optional<AlertThreshold>& threshold() const { return threshold_; }
  /// It counts only with a threshold. Its `new_share` is left to the caller.
  const ScoreComparison& comparison() const { return comparison_; }

  /// Of a conforming table. What a row gets depends on its features alone.
  Detections detect(const Table& table) const;

 private:
  /// Rows are ranked by these, in turn.
  struct Suspicion {
    double attack_score;
    std::uint64_t rarity;
    std::uint64_t hash;

    auto operator<=>(const Suspicion&) const = default;
  };

  void train(const Communicator& comm, const Table& training);
  Predictions score(Fold fold, const Table& table) const;
  std::vector<Suspicion> score_held_out(const Communicator& comm, const HeldOut& held) const;
  void set_threshold(const Table& normal, std::span<const Suspicion> suspicions, double fpr);
  void set_comparison(const Table& normal, std::span<const Suspicion> suspicions);
  std::vector<std::uint8_t> find_alerts(Fold fold, const Table& table, const Predictions& scored,
                                        std::span<const std::uint64_t> hashes) const;

  const Learner& learner_;
  std::uint64_t seed_;
  std::size_t normal_classes_;
  /// By fold.
  std::vector<std::unique_ptr<Model>> models_;
  std::vector<Rarity> rarities_;
  std::optional<AlertThreshold> threshold_;
  ScoreComparison comparison_;
  /// A row that is more suspicious raises an alert.
  Suspicion limit_{};
};

}  // namespace leanset
