#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace leanset {

/// The SplitMix64 finaliser: a bijection in which every input bit reaches every output bit.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// floor(bits / 2^64 * bound): spreads uniform bits over [0, bound), keeping their order.
constexpr std::uint64_t scale_bits(std::uint64_t bits, std::uint64_t bound) {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits) * bound) >> 64);
}

/// SplitMix64 with its own draws, as the standard library's differ between implementations.
class Random {
 public:
  /// A stream for one item of work: `Random(seed, size, repeat)`.
  explicit Random(std::uint64_t seed, auto... item) : state_(scramble(seed + step)) {
    ((state_ = scramble(state_ + step + static_cast<std::uint64_t>(item))), ...);
  }

  std::uint64_t bits() { return scramble(state_ += step); }
  /// In [0, bound), with a bias under bound / 2^64.
  std::uint64_t below(std::uint64_t bound) { return scale_bits(bits(), bound); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  void shuffle(auto& values) {
    for (std::size_t left = values.size(); left > 1; --left) {
      std::swap(values[left - 1], values[below(left)]);
    }
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;
  std::uint64_t state_;
};

}  // namespace leanset
