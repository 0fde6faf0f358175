#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "leanset/table.hpp"

namespace leanset {

/// Euclidean distances are given as their squares.
enum class Norm { euclidean, manhattan };

/// The values that a feature takes in some rows: numbers, or a categorical feature's codes.
struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  /// Numeric cells are missing.
  bool has_gaps = false;

  void include(const Extent& other);
};

std::vector<Extent> extents_of(const Table& table);
std::vector<Extent> extents_of(const Table& table, std::span<const Row> rows);

/// Turns rows into points, between which distances are measured.
///
/// A point has an axis for each feature that varies, the numeric ones first and scaled to [0, 1]
/// by their extents. A categorical axis holds the code, and differences on it are capped at 1. Then
/// come flags: a missing number lies at 1/2 with its flag at 1/2, so that value and flag together
/// differ from a number z by |z - 1/2| + 1/2 = max(z, 1 - z), and from another gap by 0.
class Space {
 public:
  /// Values and flags are each padded to a multiple of this.
  static constexpr std::size_t block = 4;
  static constexpr double gap = 0.5;

  /// `training` sets the scale. Rows with gaps that it does not have can be located only if their
  /// extents are given as `queries`, of which nothing else is used.
  Space(Norm norm, const Table& columns, std::span<const Extent> training,
        std::span<const Extent> queries = {});

  Norm norm() const { return norm_; }
  /// The feature on each axis.
  const std::vector<std::size_t>& features() const { return features_; }
  std::size_t numeric_axes() const { return scales_.size(); }
  /// The first axes are those that have flags.
  std::size_t flagged_axes() const { return flagged_axes_; }
  std::size_t first_flag() const { return first_flag_; }
  /// The categorical axes with over 256 values.
  const std::vector<std::size_t>& many_valued_axes() const { return many_valued_axes_; }
  /// The numbers in a point.
  std::size_t width() const { return caps_.size(); }
  /// The most that two points can differ by on each axis.
  const std::vector<double>& caps() const { return caps_; }
  bool is_nominal(std::size_t axis) const { return caps_[axis] == 1; }

  /// The points of these rows, end to end. The table conforms to the one that set the scale.
  void locate(const Table& table, std::span<const Row> rows, std::vector<double>& points) const;
  void locate(const Table& table, std::span<const Row> rows, double* points) const;
  /// One axis of them.
  void locate_on_axis(const Table& table, std::span<const Row> rows, std::size_t axis,
                      double* places) const;

  bool operator==(const Space&) const = default;

 private:
  /// Both are halved, since the difference of two finite numbers can overflow.
  struct Scale {
    double half_low;
    double half_range;
    bool operator==(const Scale&) const = default;
  };

  Norm norm_;
  std::vector<std::size_t> features_;
  std::vector<std::size_t> many_valued_axes_;
  /// For each numeric axis.
  std::vector<Scale> scales_;
  std::vector<double> caps_;
  std::size_t flagged_axes_ = 0;
  std::size_t first_flag_ = 0;
};

}  // namespace leanset
