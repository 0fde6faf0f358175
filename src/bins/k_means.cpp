// Optimal k-means in one dimension, by dynamic programming (Wang and Song, "Ckmeans.1d.dp", The R
// Journal 3(2), 2011), with the divide and conquer and the linear memory of Gronlund and others
// ("Fast exact k-means, k-medians and Bregman divergence clustering in 1D", 2017).
//
// The sum of squares within runs is a constant less the sum of (run's sum)^2 / (run's length), so
// the best partition has the greatest such gain. The middle cut is found from both ends, as in
// Hirschberg's algorithm, and then each half is solved. Lloyd's iteration first confines each cut
// to a window, which on smooth data holds a tiny share of the values.

#include "bins/k_means.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <queue>
#include <ranges>

#include "base/assert.hpp"

namespace leanset {
namespace {

using Place = std::ptrdiff_t;

/// Shifts and scales the values, and narrows their widest gaps, so that sums neither overflow nor
/// lose much to rounding. The best partition stays the same.
///
/// Cutting at the widest gaps costs some sum of squares U. A run across a gap g costs at least
/// g^2 / 2, so a gap wider than 2 sqrt(U) is cut in every optimum, and stays so if narrowed to
/// that.
std::vector<double> condition(std::span<const double> values, std::size_t clusters) {
  const auto gap = [&](std::size_t at) { return values[at] * 1.0L - values[at - 1]; };
  std::priority_queue<long double, std::vector<long double>, std::greater<>> widest;
  for (std::size_t at = 1; at < values.size(); ++at) {
    if (widest.size() == clusters && gap(at) <= widest.top()) continue;
    widest.push(gap(at));
    if (widest.size() > clusters) widest.pop();
  }
  const auto unit = std::max<long double>(widest.top(), std::numeric_limits<double>::denorm_min());

  long double cost = unit * unit;
  for (std::size_t first = 0, end = 1; first < values.size(); first = end++) {
    long double sum = 0;
    long double squares = 0;
    for (; end < values.size() && gap(end) <= unit; ++end) {
      const long double offset = values[end] * 1.0L - values[first];
      sum += offset;
      squares += offset * offset;
    }
    cost += squares - sum * sum / (end - first);
  }

  const long double widest_needed = 2 * std::sqrt(cost);
  const long double scale = 1 / unit;
  const auto step = [&](std::size_t at) { return std::min(gap(at), widest_needed) * scale; };
  std::vector<double> conditioned(values.size());
  const std::size_t median = values.size() / 2;
  long double above = 0;
  long double below = 0;
  for (std::size_t at = median + 1; at < values.size(); ++at) conditioned[at] = above += step(at);
  for (std::size_t at = median; at > 0; --at) conditioned[at - 1] = below -= step(at);
  return conditioned;
}

/// A stretch of the values, seen from either end: mirrored, they are negated so as to rise again.
struct Line {
  const double* values;
  const double* sums;
  Place length;
  Place step = 1;

  double value(Place at) const { return step * values[step * at]; }
  double sum(Place first, Place end) const { return sums[step * end] - sums[step * first]; }
  double mean(Place first, Place end) const { return sum(first, end) / (end - first); }
  double gain(Place first, Place end) const { return sum(first, end) * mean(first, end); }

  Line part(Place first, Place end) const { return {values + first, sums + first, end - first}; }
  Line mirrored() const { return {values + length - 1, sums + length, length, -1}; }
};

/// One pass of Lloyd's iteration: each cut rises to the midpoint of the means on its sides. That
/// map is monotone and every optimum is a fixed point of it, so cuts that start at or below an
/// optimum's stay so. Returns how far they rose in all.
Place raise_cuts(const Line& line, std::vector<Place>& cuts) {
  Place risen = 0;
  for (std::size_t cut = cuts.size() - 2; cut > 0; --cut) {
    const Place at = cuts[cut];
    const double midpoint = (line.mean(cuts[cut - 1], at) + line.mean(at, cuts[cut + 1])) / 2;
    // Late passes move a cut only a little, so the search doubles its reach.
    const auto below = [&](Place place) { return line.value(place) < midpoint; };
    const Place limit = cuts[cut + 1] - 1;
    Place reach = 1;
    while (at + reach <= limit && below(at + reach - 1)) reach *= 2;
    const auto places = std::views::iota(at + reach / 2, std::min(at + reach - 1, limit));
    cuts[cut] = at + reach / 2 + (std::ranges::partition_point(places, below) - places.begin());
    risen += cuts[cut] - at;
  }
  return risen;
}

/// For each cut, the line's two ends included, the lowest and highest place in an optimum.
struct Windows {
  std::vector<Place> lowest;
  std::vector<Place> highest;
};

std::vector<Place> mirror(std::vector<Place> cuts) {
  const Place length = cuts.back();
  std::ranges::reverse(cuts);
  for (Place& cut : cuts) cut = length - cut;
  return cuts;
}

Windows confine_cuts(const Line& line, Place clusters) {
  std::vector<Place> from_left(clusters + 1, line.length);
  std::iota(from_left.begin(), from_left.end() - 1, 0);
  std::vector<Place> from_right = from_left;
  // Passes stop when they have cost about as much as searching what is left would.
  Place room = (clusters - 1) * (line.length - clusters);
  for (Place spent = 0; spent < room; spent += 4 * clusters) {
    const Place risen = raise_cuts(line, from_left) + raise_cuts(line.mirrored(), from_right);
    if (risen == 0) break;
    room -= risen;
  }
  Windows windows{from_left, mirror(from_right)};
  std::ranges::transform(windows.lowest, windows.highest, windows.highest.begin(),
                         std::ranges::max);
  return windows;
}

/// The greatest gain of the runs before a cut, for each place of that cut from `lowest` on.
struct Layer {
  Place lowest = 0;
  std::vector<double> gains{0.0};

  Place highest() const { return lowest + std::ssize(gains) - 1; }
};

/// Fills places `first` to `last` of the next layer. A run's best start never falls as its end
/// rises, so the middle place's start divides the search.
void fill_layer(const Line& line, const Layer& layer, Layer& next, Place first, Place last,
                Place first_start, Place last_start) {
  while (first <= last) {
    const Place end = (first + last) / 2;
    Place best_start = first_start;
    double best = -1;
    for (Place start = first_start; start <= std::min(last_start, end - 1); ++start) {
      const double gain = layer.gains[start - layer.lowest] + line.gain(start, end);
      best_start = gain > best ? start : best_start;
      best = std::max(best, gain);
    }
    next.gains[end - next.lowest] = best;
    fill_layer(line, layer, next, first, end - 1, first_start, best_start);
    first = end + 1;
    first_start = best_start;
  }
}

Layer layer_of_cut(const Line& line, const Windows& windows, Place wanted) {
  Layer layer;
  for (Place cut = 1; cut <= wanted; ++cut) {
    Layer next{windows.lowest[cut],
               std::vector<double>(windows.highest[cut] - windows.lowest[cut] + 1)};
    fill_layer(line, layer, next, next.lowest, next.highest(), layer.lowest, layer.highest());
    layer = std::move(next);
  }
  return layer;
}

Place middle_cut(const Line& line, Place clusters) {
  const Windows windows = confine_cuts(line, clusters);
  const Layer left = layer_of_cut(line, windows, clusters / 2);
  Layer both = layer_of_cut(line.mirrored(), {mirror(windows.highest), mirror(windows.lowest)},
                            clusters - clusters / 2);
  std::ranges::reverse(both.gains);
  std::ranges::transform(left.gains, both.gains, both.gains.begin(), std::plus());
  return left.lowest + (std::ranges::max_element(both.gains) - both.gains.begin());
}

void append_ends(const Line& line, Place clusters, std::vector<std::size_t>& ends) {
  if (clusters == 1) {
    ends.push_back((ends.empty() ? 0 : ends.back()) + line.length);
    return;
  }
  const Place cut = middle_cut(line, clusters);
  append_ends(line.part(0, cut), clusters / 2, ends);
  append_ends(line.part(cut, line.length), clusters - clusters / 2, ends);
}

}  // namespace

std::vector<std::size_t> k_means(std::span<const double> values, std::size_t clusters) {
  std::vector<std::size_t> ends;
  if (values.size() <= clusters) {
    ends.resize(values.size());
    std::iota(ends.begin(), ends.end(), 1);
    return ends;
  }
  LEANSET_ASSERT(clusters > 0 && std::ranges::is_sorted(values));
  const std::vector<double> conditioned = condition(values, clusters);
  std::vector<double> sums(values.size() + 1);
  long double sum = 0;
  for (std::size_t at = 0; at < values.size(); ++at) sums[at + 1] = sum += conditioned[at];
  append_ends({conditioned.data(), sums.data(), std::ssize(values)}, clusters, ends);
  return ends;
}

}  // namespace leanset
