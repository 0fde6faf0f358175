#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbours/scan.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "neighbours/distance-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace leanset::HWY_NAMESPACE {
namespace {

using Byte = std::uint8_t;
using Bytes = hn::CappedTag<Byte, Bands::block_rows / 2>;

constexpr std::size_t tile = 4;
constexpr std::size_t bands = BandedAxis::bands;
constexpr std::size_t block_rows = Bands::block_rows;
constexpr int saturated = 255;

HWY_INLINE hn::Vec<Bytes> look_up(const Byte* terms, hn::Vec<Bytes> band) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(Bytes(), terms[hn::GetLane(band)]);
#else
  return hn::TableLookupBytes(hn::LoadDup128(Bytes(), terms), band);
#endif
}

/// Adds up each row's terms, [axis, query, band], into `bounds`, [query, row].
HWY_NOINLINE void add_terms(const Bands& all, const Byte* terms, std::size_t rows, Byte* bounds) {
  const Bytes d;
  using V = hn::Vec<Bytes>;
  const std::size_t n = hn::Lanes(d);
  const std::size_t axes = all.axes.size();
  const Byte* const of_rows = all.of_rows.data();
  for (std::size_t row = 0; row < rows; row += 2 * n) {
    const Byte* const block = of_rows + (row - row % block_rows) * axes + row % block_rows;
    V a0 = hn::Zero(d), a1 = a0, a2 = a0, a3 = a0, b0 = a0, b1 = a0, b2 = a0, b3 = a0;
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const V left = hn::Load(d, block + axis * block_rows);
      const V right = hn::Load(d, block + axis * block_rows + n);
      const auto add = [&](std::size_t query, V& a, V& b) HWY_ATTR {
        a = hn::SaturatedAdd(a, look_up(terms + (axis * tile + query) * bands, left));
        b = hn::SaturatedAdd(b, look_up(terms + (axis * tile + query) * bands, right));
      };
      add(0, a0, b0);
      add(1, a1, b1);
      add(2, a2, b2);
      add(3, a3, b3);
    }
    const auto store = [&](std::size_t query, V a, V b) HWY_ATTR {
      hn::StoreU(a, d, bounds + query * rows + row);
      hn::StoreU(b, d, bounds + query * rows + row + n);
    };
    store(0, a0, b0);
    store(1, a1, b1);
    store(2, a2, b2);
    store(3, a3, b3);
  }
}

HWY_INLINE auto is_at_most(hn::Vec<Bytes> values, int most) {
  return hn::Eq(hn::Min(values, hn::Set(Bytes(), most)), values);
}

/// Moves `first` on to the next block with bounds from `least` to `most`, and returns a bit for
/// each of those.
HWY_NOINLINE std::uint64_t next_within(std::span<const Byte> bounds, int least, int most,
                                       std::size_t& first) {
  const Bytes d;
  // Bounds below the least wrap round.
  const auto above_least = [&](std::size_t row) HWY_ATTR {
    return hn::Sub(hn::LoadU(d, &bounds[row]), hn::Set(d, least));
  };
  std::size_t block = first;
  for (; block < bounds.size(); block += block_rows) {
    auto lowest = above_least(block);
    for (std::size_t lane = hn::Lanes(d); lane < block_rows; lane += hn::Lanes(d)) {
      lowest = hn::Min(lowest, above_least(block + lane));
    }
    if (!hn::AllFalse(d, is_at_most(lowest, most - least))) break;
  }
  first = block;
  std::uint64_t bits = 0;
  for (std::size_t lane = 0; lane < block_rows && block < bounds.size(); lane += hn::Lanes(d)) {
    bits |= bits_of(d, is_at_most(above_least(block + lane), most - least)) << lane;
  }
  return bits;
}

/// Gives every row a lower bound in one byte, and measures the rows with the least bounds first.
///
/// A query has a table of the least that each band adds to a distance, so gaps cost nothing extra.
/// A byte has to span about the query's reach. Where that is not known it is guessed from other
/// queries, and a query for which the guess was bad is scanned again.
template <Norm norm>
class Scan {
 public:
  Scan(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest,
       double& usual_reach)
      : tree_(tree),
        queries_(queries),
        nearest_(nearest),
        usual_reach_(usual_reach),
        rows_(tree.bands.of_rows.size() / tree.bands.axes.size()),
        terms_(tree.bands.axes.size()),
        bounds_(tile * rows_) {}

  /// Returns the work done.
  double run() {
    std::vector<std::size_t> waiting(nearest_.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    for (std::size_t first = 0; first < waiting.size();) {
      const std::size_t count = std::min(tile, waiting.size() - first);
      std::array<double, tile> spans{};
      for (std::size_t i = 0; i < count; ++i) {
        const double reach = nearest_[waiting[first + i]].reach();
        spans[i] = std::clamp(std::isinf(reach) ? 1.75 * usual_reach_ : reach, 1e-9, 1e9);
        write_terms(point_of(waiting[first + i]), spans[i], i);
      }
      add_terms(tree_.bands, terms_.front().of[0], rows_, bounds_.data());
      work_ += tile * scan_work(tree_);
      for (std::size_t i = 0; i < count; ++i, ++first) {
        const std::size_t query = waiting[first];
        const auto bounds = std::span(bounds_).subspan(i * rows_, rows_);
        const bool is_first_try = first < nearest_.size();
        if (!settle(query, bounds, spans[i], is_first_try)) waiting.push_back(query);
        if (is_first_try) follow(nearest_[query].reach());
      }
    }
    return work_;
  }

 private:
  /// The bound of a distance as long as the span.
  static constexpr double steps = saturated - 1;

  const double* point_of(std::size_t query) const { return &queries_[query * tree_.space.width()]; }

  void write_terms(const double* query, double span, std::size_t in_tile) {
    const Space& space = tree_.space;
    const hn::CappedTag<float, 8> d;
    const hn::Rebind<Byte, decltype(d)> narrow;
    const float scale = steps / span * (1 - 1e-5);  // Less what single precision can add.
    std::array<float, bands> flags{};
    flags[BandedAxis::gap_band] = Space::gap;
    for (std::size_t axis = 0; axis < space.numeric_axes(); ++axis) {
      const BandedAxis& banded = tree_.bands.axes[axis];
      const auto value = hn::Set(d, std::clamp(query[axis], -1e9, 1e9));
      const auto flag = hn::Set(d, space.flag_of(query, axis));
      for (std::size_t band = 0; band < bands; band += hn::Lanes(d)) {
        const auto inside = hn::Min(hn::Max(value, hn::LoadU(d, &banded.lows[band])),
                                    hn::LoadU(d, &banded.highs[band]));
        const auto apart =
            hn::Add(hn::AbsDiff(value, inside), hn::AbsDiff(flag, hn::LoadU(d, &flags[band])));
        const auto scaled =
            hn::Min(hn::Mul(term<norm>(apart), hn::Set(d, scale)), hn::Set(d, saturated));
        hn::StoreU(hn::DemoteTo(narrow, hn::ConvertTo(hn::RebindToSigned<decltype(d)>(), scaled)),
                   narrow, &terms_[axis].of[in_tile][band]);
      }
    }
    for (std::size_t axis = space.numeric_axes(); axis < terms_.size(); ++axis) {
      std::ranges::fill(terms_[axis].of[in_tile], std::min<float>(scale, saturated));
      terms_[axis].of[in_tile][tree_.bands.axes[axis].band_of_code(query[axis])] = 0;
    }
  }

  /// False if the span proves bad. The query has then learnt only a reach.
  bool settle(std::size_t query, std::span<Byte> bounds, double span, bool may_give_up) {
    std::ranges::fill(bounds.subspan(tree_.rows.size()), saturated);
    trial_ = nearest_[query];
    const int promising = std::min(bound_of_best(bounds, trial_.k()), saturated - 1);
    collect(bounds, 0, std::min(promising, limit(span)));
    measure(query, bounds, span);

    const double reach = trial_.reach();
    if (may_give_up && reach > span) return give_up(query, bounds);
    collect(bounds, promising + 1, limit(span));
    const bool is_flooded = places_.size() * measuring_work(tree_.space) > scan_work(tree_);
    if (may_give_up && is_flooded && reach < span / 3) return give_up(query, bounds);
    measure(query, bounds, span);
    std::swap(trial_, nearest_[query]);
    return true;
  }

  bool give_up(std::size_t query, std::span<const Byte> bounds) {
    // Any k rows give the next try a span.
    for (Row place = 0; place < tree_.rows.size() && std::isinf(trial_.reach()); ++place) {
      if (bounds[place] == saturated) offer<norm>(tree_, place, point_of(query), trial_);
    }
    nearest_[query].narrow_to(trial_.reach());
    return false;
  }

  void follow(double reach) {
    usual_reach_ += (std::min(reach, 2 * usual_reach_) - usual_reach_) / 8;
    usual_reach_ = std::clamp(usual_reach_, 1e-3, 1e3);
  }

  /// The largest bound of a row that may be within reach.
  int limit(double span) const {
    return std::min<double>(saturated, trial_.reach() * rounding_margin * steps / span);
  }

  /// A bound that about k rows are within: the k-th least of the minima of a block's lanes.
  static int bound_of_best(std::span<const Byte> bounds, Weight k) {
    const Bytes d;
    HWY_ALIGN Byte minima[block_rows];
    for (std::size_t lane = 0; lane < block_rows; lane += hn::Lanes(d)) {
      auto least = hn::Set(d, saturated);
      for (std::size_t row = lane; row < bounds.size(); row += block_rows) {
        least = hn::Min(least, hn::LoadU(d, &bounds[row]));
      }
      hn::Store(least, d, minima + lane);
    }
    int bound = 0;
    for (int step = 128; step > 0; step /= 2) {
      Weight below = 0;
      for (std::size_t lane = 0; lane < block_rows; lane += hn::Lanes(d)) {
        below += hn::CountTrue(d, is_at_most(hn::Load(d, minima + lane), bound + step - 1));
      }
      bound += below < k ? step : 0;
    }
    return bound;
  }

  /// Lists the rows whose bounds lie from `least` to `most`, and starts to fetch their points.
  void collect(std::span<const Byte> bounds, int least, int most) {
    places_.clear();
    if (most < least) return;
    const std::size_t width = tree_.space.width();
    for (std::size_t first = 0; first < bounds.size(); first += block_rows) {
      for (auto bits = next_within(bounds, least, most, first); bits != 0; bits &= bits - 1) {
        const std::size_t place = first + std::countr_zero(bits);
        if (place >= tree_.rows.size()) break;
        places_.push_back(place);
        for (std::size_t axis = 0; axis < width; axis += 8) {
          hwy::Prefetch(&tree_.points[place * width + axis]);
        }
      }
    }
    work_ += 20 * places_.size();
  }

  void measure(std::size_t query, std::span<const Byte> bounds, double span) {
    for (const Row place : places_) {
      if (bounds[place] > limit(span)) continue;
      offer<norm>(tree_, place, point_of(query), trial_);
      work_ += measuring_work(tree_.space);
    }
  }

  struct alignas(64) Terms {
    Byte of[tile][bands];
  };

  const Tree& tree_;
  std::span<const double> queries_;
  std::span<Nearest> nearest_;
  double& usual_reach_;
  /// With those that fill up the last block.
  std::size_t rows_;
  /// For each axis.
  std::vector<Terms> terms_;
  std::vector<Byte> bounds_;
  std::vector<Row> places_;
  Nearest trial_;
  double work_ = 0;
};

}  // namespace

double scan_with_vectors(const Tree& tree, std::span<const double> queries,
                         std::span<Nearest> nearest, double& usual_reach) {
  return tree.space.norm() == Norm::euclidean
             ? Scan<Norm::euclidean>(tree, queries, nearest, usual_reach).run()
             : Scan<Norm::manhattan>(tree, queries, nearest, usual_reach).run();
}

}  // namespace leanset::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset {

HWY_EXPORT(scan_with_vectors);

double scan(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest,
            double& usual_reach) {
  return HWY_DYNAMIC_DISPATCH(scan_with_vectors)(tree, queries, nearest, usual_reach);
}

}  // namespace leanset
#endif
