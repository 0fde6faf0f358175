#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include "leanset/table.hpp"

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
class Nearest {
 public:
  static constexpr double anywhere = std::numeric_limits<double>::infinity();

  void reset(Weight k, double reach = anywhere) {
    k_ = k;
    reach_ = reach;
    found_.clear();
  }

  Weight k() const { return k_; }
  /// A row farther than this cannot be a neighbour.
  double reach() const { return reach_; }
  /// Nearest first.
  const std::vector<Neighbour>& found() const { return found_; }

  void offer(const Neighbour& neighbour) {
    if (neighbour.distance > reach_) return;
    found_.push_back(neighbour);
    Neighbour* slot = &found_.back();
    for (; slot != found_.data() && slot[-1].distance > neighbour.distance; --slot)
      *slot = slot[-1];
    *slot = neighbour;

    const std::size_t last = last_place();
    if (last == found_.size()) return;
    reach_ = std::min(reach_, found_[last].distance * (1 + tie_tolerance));
    while (found_.back().distance > reach_) found_.pop_back();
  }

  Places places() const {
    const std::size_t last = last_place();
    if (last == found_.size()) return {reach_, reach_, 1};
    const double inner = found_[last].distance * (1 - tie_tolerance);
    Weight left = k_;
    Weight tied = 0;
    for (const Neighbour& neighbour : found_) {
      if (neighbour.distance < inner) {
        left -= neighbour.weight;
      } else {
        tied += neighbour.weight;
      }
    }
    return {inner, reach_, static_cast<double>(left) / static_cast<double>(tied)};
  }

 private:
  /// The row that holds the k-th copy, or the end if there are fewer.
  std::size_t last_place() const {
    std::size_t at = 0;
    for (Weight copies = 0; at < found_.size(); ++at) {
      copies += found_[at].weight;
      if (copies >= k_) break;
    }
    return at;
  }

  Weight k_ = 1;
  double reach_ = anywhere;
  std::vector<Neighbour> found_;
};

}  // namespace leanset
