// The binary splits of the k-d tree. Each cuts one axis at its mean, and is chosen from a small
// sample of the piece's points, so a level costs one pass over one axis. A poor cut slows searches,
// but cannot change what they find.

#include "neighbours/partition.hpp"

#include <algorithm>
#include <numeric>

namespace leanset {
namespace {

/// The points from which a cut is chosen.
constexpr std::size_t coarse_sample = 128;
constexpr std::size_t fine_sample = 64;

/// Chooses cuts from a few of a piece's points.
class CutChooser {
 public:
  explicit CutChooser(const Space& space) : space_(space) {}

  /// A categorical axis if one varies, since a difference there is as large as any can be.
  /// Otherwise the axis of the largest variance. The cut is at the mean.
  Cut choose(std::span<const double* const> points) {
    const std::size_t width = space_.width();
    const double* const origin = points.front();
    sums_.assign(width, 0);
    squares_.assign(width, 0);
    double* __restrict const sums = sums_.data();
    double* __restrict const squares = squares_.data();
    for (const double* const point : points.subspan(1)) {
      for (std::size_t axis = 0; axis < width; ++axis) {
        const double offset = point[axis] - origin[axis];
        sums[axis] += offset;
        squares[axis] += offset * offset;
      }
    }
    const auto count = static_cast<double>(points.size());
    std::size_t best = 0;
    double best_spread = 0;
    for (std::size_t axis = 0; axis < width; ++axis) {
      double spread = squares[axis] * count - sums[axis] * sums[axis];
      if (spread > 0 && space_.is_nominal(axis)) spread = count * count * agreement(points, axis);
      if (spread > best_spread) {
        best = axis;
        best_spread = spread;
      }
    }
    return {best, origin[best] + sums[best] / count};
  }

 private:
  /// Four times the chance that two points agree, which outranks any numeric axis's variance (at
  /// most 1/4) unless hardly any agree. Cuts would be wasted on such an axis.
  static double agreement(std::span<const double* const> points, std::size_t axis) {
    std::size_t equal = 0;
    for (std::size_t i = 1; i < points.size(); ++i) equal += points[i][axis] == points[i - 1][axis];
    return 4 * static_cast<double>(equal) / static_cast<double>(points.size());
  }

  const Space& space_;
  std::vector<double> sums_;
  std::vector<double> squares_;
};

/// At most `most` items, evenly spaced.
std::vector<Row>& systematic_sample(std::span<const Row> items, std::size_t most,
                                    std::vector<Row>& picked) {
  const std::size_t step = (items.size() + most - 1) / most;
  picked.clear();
  for (std::size_t i = 0; i < items.size(); i += step) picked.push_back(items[i]);
  return picked;
}

/// Moves the items for which `is_low(position)` holds to the front, in their order. Returns how
/// many they are.
std::size_t divide(std::span<Row> items, std::vector<Row>& spare, auto is_low) {
  spare.resize(items.size());
  std::size_t lows = 0;
  std::size_t highs = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Row item = items[i];
    const bool low = is_low(i);
    items[lows] = spare[highs] = item;
    lows += low;
    highs += !low;
  }
  std::copy_n(spare.begin(), highs, items.begin() + lows);
  return lows;
}

/// `split(items)` reorders them, and returns the size of the first side.
Partition partition(std::size_t count, std::size_t largest_piece, auto split) {
  Partition result;
  result.order.resize(count);
  std::iota(result.order.begin(), result.order.end(), 0);
  std::vector<Piece> open{{0, count, 0}};
  while (!open.empty()) {
    const Piece piece = open.back();
    open.pop_back();
    if (piece.count <= largest_piece) {
      result.pieces.push_back(piece);
      continue;
    }
    std::size_t lows = split(std::span(result.order).subspan(piece.first, piece.count));
    if (lows == 0 || lows == piece.count) lows = piece.count / 2;
    open.push_back({piece.first + lows, piece.count - lows, piece.depth + 1});
    open.push_back({piece.first, lows, piece.depth + 1});
  }
  return result;
}

}  // namespace

Cut choose_cut(const Space& space, std::span<const double* const> points) {
  return CutChooser(space).choose(points);
}

Partition partition_rows(const Space& space, const Table& table, std::span<const Row> rows,
                         std::size_t largest_piece) {
  CutChooser chooser(space);
  std::vector<Row> picked;
  std::vector<Row> spare;
  std::vector<double> values;
  std::vector<const double*> points;
  return partition(rows.size(), largest_piece, [&](std::span<Row> items) {
    for (Row& item : systematic_sample(items, coarse_sample, picked)) item = rows[item];
    space.locate(table, picked, values);
    points.clear();
    for (std::size_t i = 0; i < picked.size(); ++i) points.push_back(&values[i * space.width()]);
    const Cut cut = chooser.choose(points);

    picked.resize(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) picked[i] = rows[items[i]];
    values.resize(items.size());
    space.locate_on_axis(table, picked, cut.axis, values.data());
    return divide(items, spare, [&](std::size_t i) { return values[i] <= cut.threshold; });
  });
}

Partition partition_points(const Space& space, std::span<const double> points,
                           std::size_t largest_piece) {
  const std::size_t width = space.width();
  CutChooser chooser(space);
  std::vector<Row> picked;
  std::vector<Row> spare;
  std::vector<const double*> sample;
  return partition(points.size() / width, largest_piece, [&](std::span<Row> items) {
    sample.clear();
    for (const Row item : systematic_sample(items, fine_sample, picked))
      sample.push_back(&points[item * width]);
    const Cut cut = chooser.choose(sample);
    return divide(items, spare, [&](std::size_t i) {
      return points[items[i] * width + cut.axis] <= cut.threshold;
    });
  });
}

}  // namespace leanset
