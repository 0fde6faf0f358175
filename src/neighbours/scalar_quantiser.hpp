#pragma once

#include <cstddef>
#include <cstdint>

#include "neighbours/space.hpp"

// Scalar quantisation: each number of a point is rounded to a 16-bit integer, of which a vector
// holds twice as many as of floats.
//
// Between a quantised query a and row b, the distance is
//
//   |a| + |b| - 2 sum(a_i b_i)        if Euclidean, where |a| = sum(a_i^2), and
//   |a| + |b| - 2 sum(min(a_i, b_i))  if Manhattan, where |a| = sum(a_i),
//
// plus `mismatch()` for each categorical difference. Written as |a| - 2 s, that defines the row's
// *similarity* s to the query. Integers add up exactly, so s bounds the true distance from both
// sides once the rounding of the two points is allowed for.

namespace leanset {

class ScalarQuantiser {
 public:
  explicit ScalarQuantiser(const Space& space);

  /// The integers of a point. Their number is even, and one that only pads is never written.
  std::size_t width() const { return width_; }
  std::int32_t mismatch() const { return is_euclidean_ ? steps_ * steps_ : steps_; }
  /// A 16-bit lane can add up this many Manhattan terms.
  std::size_t terms_per_lane() const { return terms_per_lane_; }

  /// Writes a row's integers, and returns the part of a similarity that is the row's own, -|b|/2.
  std::int32_t quantise_row(const double* point, std::int16_t* out) const {
    return -(quantise(point, false, out) / 2);
  }

  struct Query {
    std::int32_t norm;
    /// A query is first moved into the rows' range. These are the least and the most that the
    /// move takes from a distance.
    double least_outside;
    double most_outside;
  };
  Query quantise_query(const double* point, std::int16_t* out) const;

  /// A row of no more than this similarity is farther than `reach`.
  std::int32_t threshold(const Query& query, double reach) const;
  /// A row of this similarity is no farther than this.
  double upper_bound(const Query& query, std::int32_t similarity) const;

 private:
  /// Returns the norm. The point's numbers are in [0, 1].
  std::int32_t quantise(const double* point, bool is_query, std::int16_t* out) const;

  const Space& space_;
  bool is_euclidean_;
  std::size_t width_;
  std::size_t terms_per_lane_;
  /// The steps from 0 to 1. Their number is even, so that a gap's 1/2 is exact.
  std::int32_t steps_;
};

}  // namespace leanset
