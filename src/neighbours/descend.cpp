#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbours/descend.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "neighbours/distance-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace leanset::HWY_NAMESPACE {
namespace {

/// A lane's lower bound as the bits of a float, with the lane's number in the lowest ones. Keys
/// sort as their bounds do, so the smallest key names the nearest lane.
using Key = std::int32_t;
constexpr Key lane_bits = most_leaf_rows - 1;
constexpr Key no_key = std::numeric_limits<Key>::max();

/// One query's way through the tree, nearest child first.
template <Norm norm>
class Descent {
 public:
  Descent(const Tree& tree, const double* query, Nearest& nearest, std::vector<float>& room)
      : tree_(tree),
        query_(query),
        nearest_(nearest),
        float_margin_(1 + (static_cast<double>(tree.space.width()) + 8) * 0x1p-22) {
    // Moving a far query towards the rows keeps bounds valid, and their squares finite.
    room.resize(tree.space.width());
    rounded_ = room.data();
    for (std::size_t axis = 0; axis < tree.space.width(); ++axis) {
      rounded_[axis] = std::max(-1e15, std::min(1e15, query[axis]));
    }
  }

  /// Returns the work done.
  std::size_t run(std::size_t allowed) {
    allowed_ = allowed;
    visit(tree_.nodes.span().back(), 0);
    return work_;
  }

 private:
  using Floats = hn::CappedTag<float, 8>;
  using Keys = hn::RebindToSigned<Floats>;
  using V = hn::Vec<Floats>;

  /// `base` is the distance on the axes that the node's ancestors have fixed.
  void visit(const Node& node, double base) {
    for (const FixedAxis& fixed :
         std::span(tree_.fixed.data() + node.first_fixed, node.fixed_axes)) {
      const double apart = std::min<double>(std::abs(query_[fixed.axis] - fixed.value), fixed.cap);
      base += norm == Norm::euclidean ? apart * apart : apart;
    }
    HWY_ALIGN Key keys[most_leaf_rows];
    const std::size_t axes = node.numeric_axes + node.nominal_axes;
    work_ += 80 + 2 * node.fixed_axes + 5 * axes;
    if (node.is_leaf) {
      bound_rows(node, keys);
      for (Key key; (key = smallest<most_leaf_rows>(keys)) <= limit(node, base);) {
        keys[key & lane_bits] = no_key;
        offer<norm>(tree_, node.first + (key & lane_bits), query_, nearest_);
        work_ += measuring_work(tree_.space);
      }
    } else if (work_ <= allowed_) {
      bound_children(node, keys);
      for (Key key; (key = smallest<most_children>(keys)) <= limit(node, base);) {
        keys[key & lane_bits] = no_key;
        visit(tree_.nodes[node.first + (key & lane_bits)], base);
      }
    }
  }

  /// The largest key of a lane that may hold a neighbour, every rounding allowed for.
  HWY_INLINE Key limit(const Node& node, double base) const {
    const double reach = nearest_.reach() * rounding_margin;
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
  const double* query_;
  Nearest& nearest_;
  float* rounded_;
  double float_margin_;
  std::size_t work_ = 0;
  std::size_t allowed_ = 0;
};

}  // namespace

std::size_t descend_with_vectors(const Tree& tree, const double* query, Nearest& nearest,
                                 std::size_t allowed) {
  static thread_local std::vector<float> room;
  return tree.space.norm() == Norm::euclidean
             ? Descent<Norm::euclidean>(tree, query, nearest, room).run(allowed)
             : Descent<Norm::manhattan>(tree, query, nearest, room).run(allowed);
}

double distance_with_vectors(const Space& space, const double* a, const double* b) {
  return space.norm() == Norm::euclidean ? distance<Norm::euclidean>(space, a, b)
                                         : distance<Norm::manhattan>(space, a, b);
}

}  // namespace leanset::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset {

HWY_EXPORT(descend_with_vectors);
HWY_EXPORT(distance_with_vectors);

double distance_between(const Space& space, const double* a, const double* b) {
  return HWY_DYNAMIC_DISPATCH(distance_with_vectors)(space, a, b);
}

std::size_t descend(const Tree& tree, const double* query, Nearest& nearest, std::size_t allowed) {
  return HWY_DYNAMIC_DISPATCH(descend_with_vectors)(tree, query, nearest, allowed);
}

}  // namespace leanset
#endif
