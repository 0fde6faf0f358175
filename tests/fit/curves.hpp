#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "base/random.hpp"
#include "fit/collect.hpp"
#include "fit/points.hpp"

namespace leanset {

inline std::vector<std::int64_t> even_sizes(std::int64_t step, std::int64_t count) {
  std::vector<std::int64_t> sizes(count);
  for (std::int64_t at = 0; at < count; ++at) sizes[at] = (at + 1) * step;
  return sizes;
}

struct Synthetic {
  std::function<double(double size)> score;
  std::vector<std::int64_t> sizes = even_sizes(200, 25);
  /// Each repeat is off by up to this much.
  double noise = 0;
  /// The class's share of the rows.
  double share = 0.25;
  int repeats = 5;
};

/// One class, of which the user has the largest size.
inline Points make_points(const Synthetic& curve) {
  Points points{.total = curve.sizes.back(),
                .sizes = curve.sizes,
                .series = {"attack"},
                .available = {curve.share * curve.sizes.back()},
                .held_out = {0},
                .confused_with = {"normal"}};
  Grid<Repeats> repeats({curve.sizes.size(), 1});
  Random random(1);
  for (std::size_t size = 0; size < curve.sizes.size(); ++size) {
    for (int repeat = 0; repeat < curve.repeats; ++repeat) {
      const double score =
          curve.score(curve.sizes[size]) + curve.noise * (2 * random.uniform() - 1);
      repeats(size, 0).scores.push_back(std::fmin(std::fmax(score, 0), 1));
      repeats(size, 0).train_counts.push_back(curve.share * curve.sizes[size]);
    }
  }
  collect(repeats, points);
  return points;
}

}  // namespace leanset
