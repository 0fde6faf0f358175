#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <vector>

#include "neighbours/lattice.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbours/sweep.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "neighbours/distance-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace leanset::HWY_NAMESPACE {
namespace {

using Wide = hn::CappedTag<std::int32_t, 16>;
using V = hn::Vec<Wide>;

// A 32-bit word holds two of a point's integers, except where a vector has a single lane.
#if HWY_TARGET == HWY_SCALAR
using Narrow = hn::Rebind<std::int16_t, Wide>;
constexpr std::size_t per_word = 1;
HWY_INLINE hn::Vec<Narrow> narrow(V words) {
  return hn::DemoteTo(Narrow(), words);
}
HWY_INLINE V minima(V a, V b) {
  return hn::Min(a, b);
}
HWY_INLINE std::int32_t word_at(const std::int16_t* integers) {
  return *integers;
}
#else
using Narrow = hn::Repartition<std::int16_t, Wide>;
constexpr std::size_t per_word = 2;
HWY_INLINE hn::Vec<Narrow> narrow(V words) {
  return hn::BitCast(Narrow(), words);
}
HWY_INLINE V minima(V a, V b) {
  return hn::BitCast(Wide(), hn::Min(narrow(a), narrow(b)));
}
HWY_INLINE std::int32_t word_at(const std::int16_t* integers) {
  std::int32_t word = 0;
  std::memcpy(&word, integers, sizeof word);
  return word;
}
#endif

/// For each word, the sum of the products of its integers.
HWY_INLINE V products(hn::Vec<Narrow> a, hn::Vec<Narrow> b) {
  V odd = hn::Zero(Wide());
  const V even = hn::ReorderWidenMulAccumulate(Wide(), a, b, hn::Zero(Wide()), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
}

/// Works like a matrix product: a panel of rounded rows stays in the cache while all the queries
/// pass it, four at a time against two vectors of rows. Rows that pass wait to be
/// measured exactly, since bounds from above rule most of them out again before the end.
template <Norm norm>
class Sweep {
 public:
  Sweep(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest)
      : tree_(tree),
        queries_(queries),
        nearest_(nearest),
        lattice_(tree.space),
        numeric_words_(lattice_.width() / per_word),
        words_(numeric_words_ + tree.space.features().size() - tree.space.numeric_axes()),
        integers_(lattice_.width()),
        ceilings_(nearest.begin(), nearest.end()),
        waiting_(nearest.size()) {
    const std::size_t padded = (nearest.size() + tile - 1) / tile * tile;
    query_words_.resize(padded * words_);
    thresholds_.resize(padded, std::numeric_limits<std::int32_t>::max());
    for (std::size_t query = 0; query < nearest.size(); ++query) {
      rounded_.push_back(lattice_.round_query(point_of(query), integers_.data()));
      pack(point_of(query), query_words_.data() + (query - query % tile) * words_ + query % tile,
           tile);
      update_threshold(query);
    }
  }

  void run() {
    const std::size_t group = 2 * hn::Lanes(Wide());
    const std::size_t group_words = (words_ + 1) * group;
    const std::size_t panel_rows = std::max<std::size_t>(panel_words / group_words, 2) * group;
    const auto panel = hwy::AllocateAligned<std::int32_t>(panel_rows * (words_ + 1));
    std::fill_n(panel.get(), panel_rows * (words_ + 1), 0);

    for (std::size_t first = 0; first < tree_.rows.size(); first += panel_rows) {
      const std::size_t rows = std::min(panel_rows, tree_.rows.size() - first);
      for (std::size_t row = 0; row < rows; ++row) {
        const double* const point = &tree_.points[(first + row) * tree_.space.width()];
        std::int32_t* const out = &panel[row / group * group_words + row % group];
        *out = -(lattice_.round_row(point, integers_.data()) / 2);
        pack(point, out + group, group);
      }
      for (std::size_t query = 0; query < nearest_.size(); query += tile) {
        const std::int32_t* words = panel.get();
        for (std::size_t row = 0; row < rows; row += group, words += group_words) {
          compare(query, words, first + row);
        }
      }
    }
    for (std::size_t query = 0; query < nearest_.size(); ++query) measure_waiting(query);
  }

 private:
  static constexpr std::size_t tile = 4;
  static constexpr std::size_t panel_words = 1 << 15;

  const double* point_of(std::size_t query) const { return &queries_[query * tree_.space.width()]; }

  /// The integers that the lattice has just written, then the point's nominal codes.
  void pack(const double* point, std::int32_t* out, std::size_t stride) const {
    for (std::size_t word = 0; word < numeric_words_; ++word, out += stride) {
      *out = word_at(&integers_[word * per_word]);
    }
    const double* code = point + tree_.space.numeric_axes();
    for (std::size_t word = numeric_words_; word < words_; ++word, out += stride) {
      *out = static_cast<Code>(*code++);
    }
  }

  void update_threshold(std::size_t query) {
    const double reach = ceilings_[query].reach() * rounding_margin;
    thresholds_[query] = lattice_.least_affinity(rounded_[query], reach);
  }

  /// A tile of queries against a group of rows.
  struct Meeting {
    const std::int32_t* queries;
    const std::int32_t* thresholds;
    /// The part of the affinities that comes from the rows alone, and then their words.
    const std::int32_t* group;
    alignas(64) std::int32_t sums[tile][32];
    alignas(64) std::int32_t affinities[tile][32];
  };

  /// Adds up `combine(query's word, row's word)` over some words. It stands alone and ends in
  /// plain stores, since otherwise GCC runs out of registers for the eight sums.
  static HWY_NOINLINE void add_up(Meeting& meeting, std::size_t first_word, std::size_t end_word,
                                  auto combine) {
    const Wide d;
    const std::size_t n = hn::Lanes(d);
    const std::int32_t* const rows = meeting.group + 2 * n;
    V a0 = hn::Zero(d), a1 = a0, a2 = a0, a3 = a0, b0 = a0, b1 = a0, b2 = a0, b3 = a0;
    for (std::size_t word = first_word; word < end_word; ++word) {
      const V left = hn::Load(d, rows + 2 * n * word);
      const V right = hn::Load(d, rows + 2 * n * word + n);
      const auto add = [&](std::size_t i, V& a, V& b) HWY_ATTR {
        const V query = hn::Set(d, meeting.queries[tile * word + i]);
        a = hn::Add(a, combine(query, left));
        b = hn::Add(b, combine(query, right));
      };
      add(0, a0, b0);
      add(1, a1, b1);
      add(2, a2, b2);
      add(3, a3, b3);
    }
    const auto store = [&](std::size_t i, V a, V b) HWY_ATTR {
      hn::Store(a, d, meeting.sums[i]);
      hn::Store(b, d, meeting.sums[i] + n);
    };
    store(0, a0, b0);
    store(1, a1, b1);
    store(2, a2, b2);
    store(3, a3, b3);
  }

  /// Adds `finish(sums)` to the affinities, and returns a bit for each query that has any above
  /// its threshold.
  static HWY_INLINE unsigned take_sums(Meeting& meeting, bool is_first, auto finish) {
    const Wide d;
    const std::size_t n = hn::Lanes(d);
    unsigned passing = 0;
    for (std::size_t i = 0; i < tile; ++i) {
      const std::int32_t* const before = is_first ? meeting.group : meeting.affinities[i];
      const V a = hn::Add(finish(hn::Load(d, meeting.sums[i])), hn::Load(d, before));
      const V b = hn::Add(finish(hn::Load(d, meeting.sums[i] + n)), hn::Load(d, before + n));
      hn::Store(a, d, meeting.affinities[i]);
      hn::Store(b, d, meeting.affinities[i] + n);
      passing |= !hn::AllFalse(d, hn::Gt(hn::Max(a, b), hn::Set(d, meeting.thresholds[i]))) << i;
    }
    return passing;
  }

  HWY_INLINE void compare(std::size_t first_query, const std::int32_t* group,
                          std::size_t first_place) {
    Meeting meeting;
    meeting.queries = query_words_.data() + first_query * words_;
    meeting.thresholds = &thresholds_[first_query];
    meeting.group = group;
    unsigned passing = 0;
    if constexpr (norm == Norm::euclidean) {
      add_up(meeting, 0, numeric_words_,
             [](V a, V b) HWY_ATTR { return products(narrow(a), narrow(b)); });
      passing = take_sums(meeting, true, [](V sums) HWY_ATTR { return sums; });
    } else {
      const std::size_t terms = lattice_.terms_per_lane();
      std::size_t word = 0;
      do {
        add_up(meeting, word, std::min(word + terms, numeric_words_),
               [](V a, V b) HWY_ATTR { return minima(a, b); });
        passing = take_sums(meeting, word == 0, [](V pairs) HWY_ATTR {
          return products(narrow(pairs), hn::Set(Narrow(), 1));
        });
      } while ((word += terms) < numeric_words_);
    }
    // Nominal differences only lower an affinity. Each code that is equal adds -1 to the sum.
    if (passing != 0 && words_ > numeric_words_) {
      add_up(meeting, numeric_words_, words_,
             [](V a, V b) HWY_ATTR { return hn::VecFromMask(Wide(), hn::Eq(a, b)); });
      const V axes = hn::Set(Wide(), words_ - numeric_words_);
      const V penalty = hn::Set(Wide(), -lattice_.mismatch() / 2);
      passing = take_sums(meeting, false,
                          [&](V equal) HWY_ATTR { return hn::Mul(hn::Add(axes, equal), penalty); });
    }
    for (; passing != 0; passing &= passing - 1) {
      const int i = std::countr_zero(passing);
      shortlist(first_query + i, meeting.affinities[i], first_place);
    }
  }

  HWY_NOINLINE void shortlist(std::size_t query, const std::int32_t* affinities,
                              std::size_t first_place) {
    const Wide d;
    const V threshold = hn::Set(d, thresholds_[query]);
    const auto passing = [&](std::size_t lane) HWY_ATTR {
      return bits_of(d, hn::Gt(hn::Load(d, affinities + lane), threshold)) << lane;
    };
    for (auto rows = passing(0) | passing(hn::Lanes(d)); rows != 0; rows &= rows - 1) {
      const int row = std::countr_zero(rows);
      const Row place = first_place + row;
      if (place >= tree_.rows.size()) break;
      waiting_[query].push_back({affinities[row], place});
      const double ceiling = lattice_.farthest(rounded_[query], affinities[row]) * rounding_margin;
      if (ceiling >= ceilings_[query].reach()) continue;
      ceilings_[query].offer({ceiling, tree_.weights[place]});
      update_threshold(query);
    }
    // Where the lattice is too coarse to tell rows apart, only measuring ends the flood.
    if (std::ssize(waiting_[query]) < 4 * nearest_[query].k() + 64) return;
    std::erase_if(waiting_[query], [&](auto row) { return row.affinity <= thresholds_[query]; });
    if (std::ssize(waiting_[query]) > 2 * nearest_[query].k() + 32) measure_waiting(query);
  }

  void measure_waiting(std::size_t query) {
    for (const Waiting& row : waiting_[query]) {
      if (row.affinity <= thresholds_[query]) continue;
      offer<norm>(tree_, row.place, point_of(query), nearest_[query]);
    }
    waiting_[query].clear();
    ceilings_[query] = nearest_[query];
    update_threshold(query);
  }

  struct Waiting {
    std::int32_t affinity;
    Row place;
  };

  const Tree& tree_;
  std::span<const double> queries_;
  std::span<Nearest> nearest_;
  Lattice lattice_;
  std::size_t numeric_words_;
  std::size_t words_;
  std::vector<std::int16_t> integers_;
  /// What each query would hold if the waiting rows were as far as they can be.
  std::vector<Nearest> ceilings_;
  std::vector<std::vector<Waiting>> waiting_;
  /// [tile, word, query in the tile]
  std::vector<std::int32_t> query_words_;
  std::vector<Lattice::Query> rounded_;
  std::vector<std::int32_t> thresholds_;
};

}  // namespace

void sweep_with_vectors(const Tree& tree, std::span<const double> queries,
                        std::span<Nearest> nearest) {
  if (tree.space.norm() == Norm::euclidean) {
    Sweep<Norm::euclidean>(tree, queries, nearest).run();
  } else {
    Sweep<Norm::manhattan>(tree, queries, nearest).run();
  }
}

}  // namespace leanset::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset {

HWY_EXPORT(sweep_with_vectors);

void sweep(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest) {
  HWY_DYNAMIC_DISPATCH(sweep_with_vectors)(tree, queries, nearest);
}

}  // namespace leanset
#endif
