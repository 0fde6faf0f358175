#include "neighbours/bands.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "parallel/node_memory.hpp"

namespace leanset {
namespace {

constexpr std::size_t buckets = BandedAxis::buckets;
/// With more axes than this, a byte is too coarse for the sum of their terms.
constexpr std::size_t most_axes = 128;
/// The bands are fitted to about so many rows.
constexpr std::size_t sampled_rows = 1024;

std::size_t bucket_of(const Space& space, const double* point, std::size_t axis) {
  if (axis >= space.numeric_axes()) return static_cast<Code>(point[axis]) % buckets;
  return std::min<int>(point[axis] * buckets, buckets - 1);
}

/// A bound loses about a band's width for each row in it. That is least when the bands have equal
/// sums of the roots of their buckets' counts.
BandedAxis fit_bands(std::span<const float> counts) {
  std::array<float, buckets> roots;
  std::ranges::transform(counts, roots.begin(), [](float n) { return std::sqrt(n + 0.01F); });
  float left = std::reduce(roots.begin(), roots.end());
  constexpr float room = 1e-6;
  BandedAxis axis{};
  for (std::size_t band = 0, bucket = 0; band < BandedAxis::gap_band; ++band) {
    const bool is_last = band + 1 == BandedAxis::gap_band;
    const float due = left / static_cast<float>(BandedAxis::gap_band - band);
    axis.lows[band] = static_cast<float>(bucket) / buckets - room;
    float sum = 0;
    for (; bucket < buckets && (is_last || sum == 0 || sum + roots[bucket] / 2 < due); ++bucket) {
      sum += roots[bucket];
      axis.band_of_bucket[bucket] = band;
    }
    axis.highs[band] = static_cast<float>(bucket) / buckets + room;
    left -= sum;
  }
  axis.lows.back() = Space::gap - room;
  axis.highs.back() = Space::gap + room;
  return axis;
}

std::vector<BandedAxis> fit_axes(const Space& space, std::span<const double> points) {
  const std::size_t step = (points.size() / space.width() / sampled_rows + 1) * space.width();
  std::vector<std::array<float, buckets>> counts(space.features().size());
  for (std::size_t first = 0; first < points.size(); first += step) {
    for (std::size_t axis = 0; axis < counts.size(); ++axis) {
      counts[axis][bucket_of(space, &points[first], axis)] +=
          space.flag_of(&points[first], axis) == 0;
    }
  }
  std::vector<BandedAxis> axes(counts.size());
  std::ranges::transform(counts, axes.begin(), fit_bands);
  return axes;
}

}  // namespace

Bands make_bands(const Communicator& comm, const Space& space, std::span<const double> points) {
  // Without many gaps, the sweep is nearly as fast and its bounds are far tighter.
  const std::size_t axes = space.features().size();
  if (axes > most_axes || 4 * space.flagged_axes() <= axes) return {};

  constexpr std::size_t block_rows = Bands::block_rows;
  const std::size_t rows = points.size() / space.width();
  const std::size_t blocks = (rows + block_rows - 1) / block_rows;
  Bands bands{fit_axes(space, points)};
  const auto fill = [&](std::span<std::uint8_t> of_rows) {
    const Run own = part_on_node(comm, blocks);
    const std::size_t end = std::min<std::size_t>(own.end() * block_rows, rows);
    for (std::size_t row = own.first * block_rows; row < end; ++row) {
      const double* const point = &points[row * space.width()];
      std::uint8_t* const out = &of_rows[(row - row % block_rows) * axes + row % block_rows];
      for (std::size_t axis = 0; axis < axes; ++axis) {
        const std::uint8_t band = bands.axes[axis].band_of_bucket[bucket_of(space, point, axis)];
        out[axis * block_rows] = band | (space.flag_of(point, axis) > 0) * BandedAxis::gap_band;
      }
    }
  };
  bands.of_rows = fill_on_node<std::uint8_t>(comm, blocks * axes * block_rows, fill);
  return bands;
}

}  // namespace leanset
