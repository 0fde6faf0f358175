// Branch and bound through the tree (see tree.hpp), nearest child first.
//
// Boxes and rows are first compared in single precision, a vector lane each, which gives a lower
// bound once every rounding is allowed for. Only the rows that pass are measured, in double
// precision and in a fixed order of additions, so no result depends on the vector width.

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "base/assert.hpp"
#include "neighbours/search.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbours/tree_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// What a difference on one axis adds to a distance.
template <Norm norm, class V>
HWY_INLINE V term(V difference) {
  if constexpr (norm == Norm::euclidean) return hn::Mul(difference, difference);
  return difference;
}

/// The one definition of distance. It keeps four partial sums whatever the vector width.
template <Norm norm>
HWY_INLINE double distance(const Space& space, const double* a, const double* b) {
  const hn::CappedTag<double, Space::block> d;
  const std::size_t values = space.first_flag();
  const std::size_t flags = space.width() - values;
  const double* const caps = space.caps().data();
  double sums[Space::block];
  for (std::size_t lane = 0; lane < Space::block; lane += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    std::size_t axis = lane;
    for (; axis < values; axis += Space::block) {
      auto apart = hn::Abs(hn::Sub(hn::LoadU(d, a + axis), hn::LoadU(d, b + axis)));
      if (axis < flags) {
        const auto flag = hn::Sub(hn::LoadU(d, a + values + axis), hn::LoadU(d, b + values + axis));
        apart = hn::Add(apart, hn::Abs(flag));
      }
      sum = hn::Add(sum, term<norm>(hn::Min(apart, hn::LoadU(d, caps + axis))));
    }
    hn::StoreU(sum, d, sums + lane);
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// A lane's lower bound as the bits of a float, with the lane's number in the lowest ones. Keys
/// sort as their bounds do, so the smallest key names the nearest lane.
using Key = std::int32_t;
constexpr Key lane_bits = most_leaf_rows - 1;
static_assert(std::has_single_bit(most_leaf_rows) && most_children <= most_leaf_rows);
constexpr Key no_key = std::numeric_limits<Key>::max();

template <Norm norm>
class TreeSearch {
 public:
  explicit TreeSearch(const Tree& tree)
      : tree_(tree),
        width_(tree.space.width()),
        float_margin_(1 + (static_cast<double>(width_) + 8) * 0x1p-22),
        rounded_(width_) {}

  /// Returns the cells read.
  std::size_t run(const double* queries, std::span<Nearest> nearest) {
    for (std::size_t query = 0; query < nearest.size(); ++query) {
      query_ = queries + query * width_;
      nearest_ = &nearest[query];
      // Moving a far query towards the rows keeps bounds valid, and their squares finite.
      for (std::size_t axis = 0; axis < width_; ++axis) {
        rounded_[axis] = std::max(-1e15, std::min(1e15, query_[axis]));
      }
      visit(tree_.nodes.span().back(), 0);
    }
    return cells_read_;
  }

 private:
  using Floats = hn::CappedTag<float, 8>;
  using Keys = hn::RebindToSigned<Floats>;
  using V = hn::Vec<Floats>;

  /// `base` is the distance on the axes that the node's ancestors have fixed.
  HWY_INLINE double add_fixed_axes(const Node& node, double base) const {
    for (const FixedAxis& fixed :
         std::span(tree_.fixed.data() + node.first_fixed, node.fixed_axes)) {
      const double apart = std::min<double>(std::abs(query_[fixed.axis] - fixed.value), fixed.cap);
      base += norm == Norm::euclidean ? apart * apart : apart;
    }
    return base;
  }

  void visit(const Node& node, double base) {
    base = add_fixed_axes(node, base);
    const std::size_t axes = node.numeric_axes + node.nominal_axes;
    HWY_ALIGN Key keys[most_leaf_rows];
    if (node.is_leaf) {
      cells_read_ += axes * node.lanes;
      bound_rows(node, keys);
      for (Key key; (key = smallest<most_leaf_rows>(keys)) <= limit(node, base);) {
        keys[key & lane_bits] = no_key;
        measure(node.first + (key & lane_bits));
      }
    } else {
      cells_read_ += 2 * axes * node.lanes;
      bound_children(node, keys);
      for (Key key; (key = smallest<most_children>(keys)) <= limit(node, base);) {
        keys[key & lane_bits] = no_key;
        visit(tree_.nodes[node.first + (key & lane_bits)], base);
      }
    }
  }

  HWY_INLINE void measure(Row place) {
    const double* const point = &tree_.points[place * width_];
    nearest_->offer({distance<norm>(tree_.space, query_, point), tree_.weights[place],
                     tree_.rows[place], place});
  }

  /// The largest key of a lane that may hold a neighbour, every rounding allowed for.
  HWY_INLINE Key limit(const Node& node, double base) const {
    const double reach = nearest_->reach() * rounding_margin;
    if (reach < base) return -1;
    double room = reach - base;  // NaN if a far query has made both infinite.
    if constexpr (norm == Norm::euclidean) room = std::sqrt(room);
    room += node.slack;
    if constexpr (norm == Norm::euclidean) room *= room;
    return std::bit_cast<Key>(static_cast<float>(std::min(3e38, room * float_margin_))) | lane_bits;
  }

  template <std::size_t count>
  static HWY_INLINE Key smallest(const Key* keys) {
    const Keys d;
    auto least = hn::Load(d, keys);
    for (std::size_t lane = hn::Lanes(d); lane < count; lane += hn::Lanes(d)) {
      least = hn::Min(least, hn::Load(d, keys + lane));
    }
    return hn::GetLane(hn::MinOfLanes(d, least));
  }

  static HWY_INLINE void store_keys(V bounds, std::size_t first_lane, const Node& node, Key* keys) {
    const Keys d;
    const auto lanes = hn::Iota(d, first_lane);
    const auto key = hn::Or(hn::AndNot(hn::Set(d, lane_bits), hn::BitCast(d, bounds)), lanes);
    const auto used = hn::Lt(lanes, hn::Set(d, node.lanes));
    hn::Store(hn::IfThenElse(used, key, hn::Set(d, no_key)), d, keys + first_lane);
  }

  /// Calls `add(query's value, term_of)` for each varying axis, where `term_of(difference)` is
  /// what the axis adds to a distance.
  HWY_INLINE void for_each_axis(const Node& node, auto add) const {
    const Floats d;
    const std::uint32_t* axis = tree_.axes.data() + node.first_axis;
    for (const auto* const end = axis + node.numeric_axes; axis != end; ++axis) {
      add(hn::Set(d, rounded_[*axis]), [](V apart) HWY_ATTR {
        return term<norm>(norm == Norm::euclidean ? apart : hn::Abs(apart));
      });
    }
    for (const auto* const end = axis + node.nominal_axes; axis != end; ++axis) {
      add(hn::Set(d, rounded_[*axis]),
          [](V apart) HWY_ATTR { return hn::Min(hn::Abs(apart), hn::Set(Floats(), 1)); });
    }
  }

  HWY_INLINE void bound_rows(const Node& node, Key* keys) const {
    const Floats d;
    const std::size_t n = hn::Lanes(d);
    for (std::size_t lane = 0; lane < most_leaf_rows; lane += 4 * n) {
      const float* cells = &tree_.cells[node.first_cell + lane];
      V sum0 = hn::Zero(d), sum1 = sum0, sum2 = sum0, sum3 = sum0;
      for_each_axis(node, [&](V query, auto term_of) HWY_ATTR {
        const auto add = [&](V& sum, const float* values) HWY_ATTR {
          sum = hn::Add(sum, term_of(hn::Sub(query, hn::LoadU(d, values))));
        };
        add(sum0, cells);
        add(sum1, cells + n);
        add(sum2, cells + 2 * n);
        add(sum3, cells + 3 * n);
        cells += node.lanes;
      });
      store_keys(sum0, lane, node, keys);
      store_keys(sum1, lane + n, node, keys);
      store_keys(sum2, lane + 2 * n, node, keys);
      store_keys(sum3, lane + 3 * n, node, keys);
    }
  }

  HWY_INLINE void bound_children(const Node& node, Key* keys) const {
    const Floats d;
    const std::size_t n = hn::Lanes(d);
    for (std::size_t lane = 0; lane < most_children; lane += 2 * n) {
      const float* cells = &tree_.cells[node.first_cell + lane];
      V sum0 = hn::Zero(d), sum1 = sum0;
      for_each_axis(node, [&](V query, auto term_of) HWY_ATTR {
        const auto add = [&](V& sum, const float* lows) HWY_ATTR {
          const V inside =
              hn::Min(hn::Max(query, hn::LoadU(d, lows)), hn::LoadU(d, lows + node.lanes));
          sum = hn::Add(sum, term_of(hn::Sub(query, inside)));
        };
        add(sum0, cells);
        add(sum1, cells + n);
        cells += 2 * node.lanes;
      });
      store_keys(sum0, lane, node, keys);
      store_keys(sum1, lane + n, node, keys);
    }
  }

  const Tree& tree_;
  std::size_t width_;
  /// The most by which rounding can raise a sum of single-precision terms, as a factor.
  double float_margin_;
  std::size_t cells_read_ = 0;

  // The current query.
  const double* query_ = nullptr;
  std::vector<float> rounded_;
  Nearest* nearest_ = nullptr;
};

}  // namespace

std::size_t search_with_vectors(const Tree& tree, const double* queries,
                                std::span<Nearest> nearest) {
  return tree.space.norm() == Norm::euclidean
             ? TreeSearch<Norm::euclidean>(tree).run(queries, nearest)
             : TreeSearch<Norm::manhattan>(tree).run(queries, nearest);
}

double distance_with_vectors(const Space& space, const double* a, const double* b) {
  return space.norm() == Norm::euclidean ? distance<Norm::euclidean>(space, a, b)
                                         : distance<Norm::manhattan>(space, a, b);
}

}  // namespace leanset::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset {

HWY_EXPORT(search_with_vectors);
HWY_EXPORT(distance_with_vectors);

double distance_between(const Space& space, const double* a, const double* b) {
  return HWY_DYNAMIC_DISPATCH(distance_with_vectors)(space, a, b);
}

std::size_t search_tree(const Tree& tree, std::span<const double> queries,
                        std::span<Nearest> nearest) {
  LEANSET_ASSERT(queries.size() == nearest.size() * tree.space.width());
  LEANSET_ASSERT(!tree.nodes.empty());
  return HWY_DYNAMIC_DISPATCH(search_with_vectors)(tree, queries.data(), nearest);
}

}  // namespace leanset
#endif
