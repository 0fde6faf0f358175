#include "neighbours/nearest.hpp"

#include <algorithm>
#include <vector>

namespace leanset {

Places Nearest::places() {
  const std::vector<Neighbour>& rows = found();
  if (!last_) return {reach_, reach_, 1};
  const double inner = *last_ * (1 - tie_tolerance);
  Weight left = k_;
  Weight tied = 0;
  for (const Neighbour& neighbour : rows) {
    if (neighbour.distance < inner) {
      left -= neighbour.weight;
    } else {
      tied += neighbour.weight;
    }
  }
  return {inner, reach_, static_cast<double>(left) / static_cast<double>(tied)};
}

void Nearest::select() {
  // These loops have few branches, since the comparisons would often be mispredicted.
  const double lower = histogram_.lower();
  std::vector<Neighbour> bucket;
  Weight left = k_;
  for (const Neighbour& row : found_) {
    left -= row.weight * (row.distance < lower);
    if ((row.distance >= lower) & (row.distance <= reach_)) bucket.push_back(row);
  }
  std::ranges::sort(bucket, {}, &Neighbour::distance);
  find_last(bucket, left);

  std::size_t kept = 0;
  for (const Neighbour row : found_) {
    found_[kept] = row;
    kept += row.distance <= reach_;
  }
  found_.resize(kept);
}

}  // namespace leanset
