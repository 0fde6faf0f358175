#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "fit/points.hpp"
#include "fit/test_noise.hpp"

namespace leanset {

/// The default forecast. It knows the points up to a size, and nothing of those beyond.
class Forecaster {
 public:
  Forecaster(const Points& points, std::int64_t largest);
  ~Forecaster();

  /// Up to the largest size known, this interpolates what was measured. The interval includes the
  /// noise of the test rows.
  Interval at(std::size_t series, double size) const;
  const std::vector<Point>& known(std::size_t series) const { return known_[series]; }

 private:
  struct Series;

  std::vector<std::vector<Point>> known_;
  std::vector<std::unique_ptr<Series>> series_;
};

}  // namespace leanset
