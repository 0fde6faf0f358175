#pragma once

#include <span>
#include <vector>

#include "fit/points.hpp"
#include "fit/trend.hpp"

namespace leanset {

/// Log-odds, padded so that scores of 0 and 1 are finite and noise near them is not blown up.
struct Link {
  double below;
  double above;

  double value(double score) const;
  double steepness(double score) const;
  /// In [0, 1].
  double score(double value) const;
};

/// What the points of one series say, in the terms that trends are fitted in.
///
/// A class that a sample misses scores 0, so the mean score is the chance that the class is drawn
/// times its score when it is. The chance is known; the observations are of the second factor.
class Evidence {
 public:
  /// `drawn_at_random` says that the class's rows come with the others, in proportion.
  Evidence(std::span<const Point> points, bool drawn_at_random);

  double chance_drawn(double size) const;
  /// From 0 for a class with ample training rows to 1 for one with none.
  double rarity() const;
  /// From 0 for repeats that agree to 1 for ones that differ far more than the rows explain.
  double unsteadiness() const;

  Point last;
  bool has_repeats;
  /// The class's training rows at the last size.
  double examples;
  Link link;
  std::vector<Observation> observations;

 private:
  /// The class's share of a sample. NaN if it is sure to be drawn.
  double share_;
};

}  // namespace leanset
