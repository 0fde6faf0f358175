#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "leanset/array.hpp"
#include "neighbours/space.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// An axis cut into 16 bands, as many as one vector instruction can look up. The last is for gaps.
struct BandedAxis {
  static constexpr std::size_t bands = 16;
  static constexpr std::size_t gap_band = bands - 1;
  /// Bands are made of these: equal steps of a number, or a nominal code's lowest byte.
  static constexpr std::size_t buckets = 256;

  std::array<std::uint8_t, buckets> band_of_bucket;
  /// Of a numeric axis, with room for the rounding of a query to single precision.
  std::array<float, bands> lows;
  std::array<float, bands> highs;

  std::uint8_t band_of_code(double code) const {
    return band_of_bucket[static_cast<Code>(code) % buckets];
  }
};

/// Each row's band on each axis.
struct Bands {
  static constexpr std::size_t block_rows = 64;

  std::vector<BandedAxis> axes;
  /// [block, axis, row in the block]. Empty where bands would not help.
  Array<std::uint8_t> of_rows;
};

/// The node's ranks share the work and the result.
Bands make_bands(const Communicator& comm, const Space& space, std::span<const double> points);

}  // namespace leanset
