#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/table.hpp"
#include "parallel/communicator.hpp"

namespace leanset::svm {

/// The dense part of a point is padded with zeros to a multiple of this.
inline constexpr std::size_t dense_lanes = 4;

/// Rows as vectors: the scaled numeric features, a 1 for the bias and the padding make the dense
/// part; after it come the one-hot dimensions, of which a point lists only those that are set.
struct Points {
  std::size_t count = 0;
  std::size_t numerics = 0;
  std::size_t nominals = 0;
  std::size_t dense_width = 0;
  /// Also the slot of a missing or unseen value. Vectors have a zero there, to spare a branch.
  std::size_t dimensions = 0;
  Array<float> dense;          ///< [point, dense_width]
  Array<std::uint32_t> slots;  ///< [point, categorical feature]

  const float* dense_of(std::size_t point) const { return dense.data() + point * dense_width; }
  std::span<const std::uint32_t> slots_of(std::size_t point) const {
    return {slots.data() + point * nominals, nominals};
  }
};

/// Scales numeric features by the sample's minimum and maximum, puts missing ones at its mean, and
/// gives a dimension to each categorical value that the sample has.
class Encoding {
 public:
  Encoding(const Table& training, const Sample& sample);

  /// Rows of the training table, or of one that conforms to it. The result is held once a host.
  Points encode(const Communicator& comm, const Table& table, std::span<const Row> rows) const;

 private:
  /// Halves, since the difference of two finite numbers may not be finite.
  struct Scale {
    std::size_t feature = 0;
    double half_low = 0;
    double half_range = 0;
    double missing = 0;

    double operator()(double value) const { return (value / 2 - half_low) / half_range; }
  };
  struct OneHot {
    std::size_t feature;
    std::vector<std::uint32_t> slot_of_code;
  };

  static Scale fit_scale(const Column& column, std::size_t feature, const Sample& sample);
  void encode_dense(const Table& table, std::span<const Row> rows, std::size_t dimension,
                    float* out) const;
  void encode_slots(const Table& table, std::span<const Row> rows, std::uint32_t* out) const;

  std::vector<Scale> scales_;
  std::vector<OneHot> one_hots_;
  std::size_t dense_width_ = 0;
  std::uint32_t dimensions_ = 0;
};

}  // namespace leanset::svm
