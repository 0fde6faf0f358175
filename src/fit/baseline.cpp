#include "fit/baseline.hpp"

#include <algorithm>
#include <cmath>

#include "fit/priors.hpp"

namespace leanset {
namespace {

/// The slope to expect of a series on its own. Rare classes gain faster, and so do those whose
/// repeats disagree.
Normal usual_slope(const Evidence& evidence) {
  return {priors::slope + priors::rare_slope * evidence.rarity() +
              priors::unsteady_slope * evidence.unsteadiness(),
          std::pow(priors::slope_deviation + priors::rare_slope_deviation * evidence.rarity(), 2)};
}

/// A weighted mean that is drawn towards 0, and from which one class can be taken out again.
struct Pooled {
  double sum = 0;
  double weight = 0;

  void add(const Pooled& part) {
    sum += part.sum;
    weight += part.weight;
  }
  double mean_without(const Pooled& own, double weight_of_zero) const {
    return (sum - own.sum) / (weight - own.weight + weight_of_zero);
  }
};

/// How much steeper and higher than usual a class's curve is. That tells about the classifier.
struct Hints {
  Pooled steeper;
  Pooled higher;
};

Hints hints_of(const Evidence& evidence, const Mixture& mixture) {
  const double score = evidence.last.mean;
  const double common = 1 - evidence.rarity();
  Hints hints{.higher = {common * (score - priors::usual_score), common}};
  // A score that is stuck at 0 or 1 says nothing about the slope.
  if (score == 0 || score == 1) return hints;
  const double usual = usual_slope(evidence).mean;
  const Normal slope = mixture.expecting({usual, 1}).slope();
  const double weight = 1 / (slope.variance + std::pow(priors::class_deviation, 2));
  hints.steeper = {weight * std::clamp(slope.mean - usual, -1.0, 1.0), weight};
  return hints;
}

/// Whether the series are classes: if they have counts of rows, or are several and have repeats.
bool are_classes(std::span<const KnownSeries> all) {
  return std::ranges::any_of(all, [&](const KnownSeries& series) {
    const Point& last = series.points.back();
    return last.train_count < last.size || (all.size() > 1 && last.repeats > 1);
  });
}

}  // namespace

double Baseline::exactness() const {
  // A rare class that scores 0 so far may not have begun to rise, so it is not taken to be flat.
  const double begun = evidence.last.mean > 0 ? 1 : 1 - evidence.rarity();
  return mixture.weight_of(Mixture::Kind::exact_law) +
         begun * mixture.weight_of(Mixture::Kind::plateau);
}

Normal Baseline::level_at(double time) const {
  const Normal level = mixture.level_at(time);
  // The error that no hypothesis allows for grows with the distance. A measured mean adds noise.
  const double rare_drift = evidence.last.mean > 0 ? priors::rare_drift : priors::zero_drift;
  const double drift = (priors::drift + rare_drift * evidence.rarity()) * time;
  return {level.mean, level.variance + drift * drift + evidence.observations.back().variance};
}

std::vector<Baseline> fit_baselines(std::span<const KnownSeries> all, bool drawn_at_random) {
  std::vector<Baseline> baselines;
  std::vector<Hints> hints;
  Hints pooled;
  const bool is_of_classes = are_classes(all);
  for (const auto& [points, is_average] : all) {
    const Evidence evidence(points, drawn_at_random);
    baselines.push_back({evidence, Mixture(evidence), is_average, all.size() > 1, is_of_classes});
    hints.push_back(is_average ? Hints{} : hints_of(evidence, baselines.back().mixture));
    pooled.steeper.add(hints.back().steeper);
    pooled.higher.add(hints.back().higher);
  }
  // The classes share a classifier, so each one's prior borrows from the others.
  for (std::size_t series = 0; series < all.size(); ++series) {
    Baseline& own = baselines[series];
    own.others_steeper = pooled.steeper.mean_without(hints[series].steeper,
                                                     std::pow(priors::classifier_deviation, -2));
    own.others_higher = pooled.higher.mean_without(hints[series].higher, 1);
    Normal slope = usual_slope(own.evidence);
    slope.mean += own.others_steeper + priors::catching_up * own.others_higher;
    own.mixture = own.mixture.expecting(slope);
  }
  return baselines;
}

}  // namespace leanset
