#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "leanset/table.hpp"

namespace leanset {

/// Bounds the k-th smallest of the distances added so far, in constant time for each. The buckets
/// are logarithmic, 16 to a doubling, and a distance's leading bits name its bucket.
class DistanceHistogram {
 public:
  void reset(Weight k) {
    copies_.assign(buckets, 0);
    last_ = buckets - 1;
    surplus_ = -k;
  }

  void add(double distance, Weight copies) {
    const std::int64_t bucket =
        std::clamp<std::int64_t>(key_of(distance) - first_key, 0, buckets - 1);
    if (bucket > last_) return;
    copies_[bucket] += copies;
    for (surplus_ += copies; surplus_ >= copies_[last_];) surplus_ -= copies_[last_--];
  }

  /// The k-th smallest distance, if there is one, is at least `lower` and at most `upper`.
  double lower() const { return last_ == 0 ? 0 : edge(last_); }
  double upper() const {
    return last_ == buckets - 1 ? std::numeric_limits<double>::infinity() : edge(last_ + 1);
  }

 private:
  static constexpr int dropped_bits = std::numeric_limits<double>::digits - 1 - 4;
  static constexpr std::int64_t first_key = std::bit_cast<std::int64_t>(0x1p-64) >> dropped_bits;
  static constexpr std::int64_t buckets =
      (std::bit_cast<std::int64_t>(0x1p16) >> dropped_bits) - first_key;

  static std::int64_t key_of(double distance) {
    return std::bit_cast<std::int64_t>(distance) >> dropped_bits;
  }
  static double edge(std::int64_t bucket) {
    return std::bit_cast<double>((first_key + bucket) << dropped_bits);
  }

  std::vector<Weight> copies_;
  /// The bucket of the k-th copy, and the copies up to its end less k.
  std::int64_t last_ = 0;
  Weight surplus_ = 0;
};

}  // namespace leanset
