#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "leanset/table.hpp"
#include "neighbours/distance_histogram.hpp"

namespace leanset {

struct Neighbour {
  double distance;
  Weight weight;
  Row row;
  /// Where the index that found it keeps its point.
  Row place;
};

/// Distances within this share of each other are tied. Scaling rounds, so without it 4 and 6 would
/// not be equally far from 5 on a scale from 0 to 10.
inline constexpr double tie_tolerance = 1e-12;

/// How the k places are divided: rows nearer than `inner` have one for each copy, and each copy of
/// the rows from there to `outer` has `share` of one.
struct Places {
  double inner = 0;
  double outer = 0;
  double share = 0;

  double held_by(double distance, Weight weight) const {
    if (distance > outer) return 0;
    return static_cast<double>(weight) * (distance < inner ? 1 : share);
  }
};

/// The k nearest copies among the rows offered so far, with every row that ties with the last.
/// The outcome does not depend on the order of the offers.
///
/// A few rows are kept in order. Many would take too long to move, so they are only counted in a
/// histogram, which bounds the reach, and the k-th is found when the rows are asked for.
class Nearest {
 public:
  static constexpr double anywhere = std::numeric_limits<double>::infinity();
  static constexpr Weight most_in_order = 24;

  void reset(Weight k, double reach = anywhere) {
    k_ = k;
    reach_ = reach;
    last_.reset();
    found_.clear();
    if (k > most_in_order) histogram_.reset(k);
  }

  Weight k() const { return k_; }
  /// A row farther than this cannot be a neighbour.
  double reach() const { return reach_; }

  void offer(const Neighbour& neighbour) {
    if (neighbour.distance > reach_) return;
    found_.push_back(neighbour);
    if (k_ > most_in_order) {
      histogram_.add(neighbour.distance, neighbour.weight);
      reach_ = std::min(reach_, histogram_.upper() * (1 + tie_tolerance));
      return;
    }
    Neighbour* slot = &found_.back();
    for (; slot != found_.data() && slot[-1].distance > neighbour.distance; --slot)
      *slot = slot[-1];
    *slot = neighbour;
    find_last(found_, k_);
    while (found_.back().distance > reach_) found_.pop_back();
  }

  /// Nearest first, if k is at most `most_in_order`.
  const std::vector<Neighbour>& found() {
    if (k_ > most_in_order) select();
    return found_;
  }

  Places places();

 private:
  /// Narrows the reach to the distance of the `copy`-th copy among `rows`, which are sorted by
  /// distance. It does nothing if they have fewer copies.
  void find_last(std::span<const Neighbour> rows, Weight copy) {
    for (const Neighbour& row : rows) {
      copy -= row.weight;
      if (copy > 0) continue;
      last_ = row.distance;
      reach_ = std::min(reach_, row.distance * (1 + tie_tolerance));
      return;
    }
  }

  /// Finds the k-th copy in its bucket, and drops the rows beyond it.
  void select();

  Weight k_ = 1;
  double reach_ = anywhere;
  /// The distance of the k-th copy.
  std::optional<double> last_;
  std::vector<Neighbour> found_;
  DistanceHistogram histogram_;
};

}  // namespace leanset
