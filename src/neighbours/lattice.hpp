#pragma once

#include <cstddef>
#include <cstdint>

#include "neighbours/space.hpp"

namespace leanset {

/// Points rounded to 16-bit integers, of which a vector holds twice as many as of floats.
///
/// Between rounded points a and b, the distance is |a| + |b| - 2 sum(a_i * b_i) if Euclidean and
/// |a| + |b| - 2 sum(min(a_i, b_i)) if Manhattan, plus `mismatch()` for each nominal difference.
/// Half of what is taken from |a| there is b's *affinity* to a. It is exact, being made of
/// integers, so the rounding of the points is all that a bound has to allow for.
class Lattice {
 public:
  explicit Lattice(const Space& space);

  /// The integers of a point. Their number is even.
  std::size_t width() const { return width_; }
  std::int32_t mismatch() const { return squares_ ? steps_ * steps_ : steps_; }
  /// A 16-bit lane can add up this many Manhattan terms.
  std::size_t terms_per_lane() const { return terms_per_lane_; }

  /// Writes a row's integers, and returns |b|.
  std::int32_t round_row(const double* point, std::int16_t* out) const;

  struct Query {
    std::int32_t norm;
    /// The least and the most that lying outside the rows' range adds to a distance.
    double least_outside;
    double most_outside;
  };
  Query round_query(const double* point, std::int16_t* out) const;

  /// A row of no more than this affinity is farther than `reach`.
  std::int32_t least_affinity(const Query& query, double reach) const;
  /// A row of this affinity is no farther than this.
  double farthest(const Query& query, std::int32_t affinity) const;

 private:
  std::int32_t round(const double* point, bool is_query, std::int16_t* out) const;

  const Space& space_;
  bool squares_;
  std::size_t width_;
  std::size_t terms_per_lane_;
  /// The steps from 0 to 1. Even, so that a gap's 1/2 is exact.
  std::int32_t steps_;
};

}  // namespace leanset
