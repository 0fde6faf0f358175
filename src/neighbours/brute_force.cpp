// Blocked brute force: every query meets every row, in the loop order of a matrix product (Goto and
// van de Geijn, "Anatomy of high-performance matrix multiplication", ACM TOMS 34(3), 2008).
//
// A panel of rows is quantised (see scalar_quantiser.hpp) and stays in the cache while all the
// queries pass it. A tile of four queries meets two vectors of rows at a time, with the eight sums
// in registers. The sums only rule rows out, and those that remain are measured exactly. A flat
// index is always searched this way, so it keeps its rows quantised.
//
// A row that passes is not measured at once but put on a shortlist. Its upper bound narrows the
// search nearly as well, and most such rows are ruled out again by later ones.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <vector>

#include "base/assert.hpp"
#include "neighbours/scalar_quantiser.hpp"
#include "neighbours/search.hpp"
#include "parallel/host_memory.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbours/brute_force.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::CappedTag<std::int32_t, 16>;
using V = hn::Vec<Wide>;

// A 32-bit word holds two of a point's integers, except where a vector has a single lane.
#if HWY_TARGET == HWY_SCALAR
using Narrow = hn::Rebind<std::int16_t, Wide>;
inline constexpr std::size_t per_word = 1;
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
inline constexpr std::size_t per_word = 2;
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

/// Lays quantised points out in words: their integers, then their categorical codes. A *group* is
/// two vectors of rows.
class Packer {
 public:
  explicit Packer(const Space& space)
      : quantiser(space),
        numeric_words(quantiser.width() / per_word),
        words(numeric_words + space.features().size() - space.numeric_axes()),
        group_rows(2 * hn::Lanes(Wide())),
        group_words((words + 1) * group_rows),
        space_(space),
        integers_(quantiser.width()) {}

  /// A query's words go `stride` apart.
  ScalarQuantiser::Query pack_query(const double* point, std::int32_t* out, std::size_t stride) {
    const ScalarQuantiser::Query query = quantiser.quantise_query(point, integers_.data());
    pack(point, out, stride);
    return query;
  }

  /// The order is [group, word, row in the group]. A row's own part of a similarity comes first.
  void pack_rows(std::span<const double> points, std::int32_t* groups) {
    for (std::size_t row = 0; row * space_.width() < points.size(); ++row) {
      const double* const point = &points[row * space_.width()];
      std::int32_t* const out = groups + row / group_rows * group_words + row % group_rows;
      *out = quantiser.quantise_row(point, integers_.data());
      pack(point, out + group_rows, group_rows);
    }
  }

  const ScalarQuantiser quantiser;
  const std::size_t numeric_words;
  const std::size_t words;
  const std::size_t group_rows;
  const std::size_t group_words;

 private:
  void pack(const double* point, std::int32_t* out, std::size_t stride) const {
    for (std::size_t word = 0; word < numeric_words; ++word, out += stride) {
      *out = word_at(&integers_[word * per_word]);
    }
    const double* code = point + space_.numeric_axes();
    for (std::size_t word = numeric_words; word < words; ++word, out += stride) {
      *out = static_cast<Code>(*code++);
    }
  }

  const Space& space_;
  std::vector<std::int16_t> integers_;
};

template <Norm norm>
class BruteForce {
 public:
  BruteForce(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest)
      : tree_(tree),
        queries_(queries),
        nearest_(nearest),
        packer_(tree.space),
        upper_bounds_(nearest.begin(), nearest.end()),
        shortlists_(nearest.size()) {
    // No row passes the threshold of a query that only pads the last tile.
    const std::size_t padded = (nearest.size() + tile - 1) / tile * tile;
    query_words_.resize(padded * packer_.words);
    thresholds_.resize(padded, std::numeric_limits<std::int32_t>::max());
    for (std::size_t query = 0; query < nearest.size(); ++query) {
      const std::size_t first = (query - query % tile) * packer_.words + query % tile;
      quantised_.push_back(packer_.pack_query(point_of(query), query_words_.data() + first, tile));
      update_threshold(query);
    }
  }

  void run() {
    const std::size_t group_rows = packer_.group_rows;
    const std::size_t group_words = packer_.group_words;
    const std::size_t groups = std::max<std::size_t>(panel_words / group_words, 2);
    const std::size_t width = tree_.space.width();
    const auto room = hwy::AllocateAligned<std::int32_t>(groups * group_words);
    if (tree_.quantised.empty()) std::fill_n(room.get(), groups * group_words, 0);

    for (std::size_t first = 0; first < tree_.rows.size(); first += groups * group_rows) {
      const std::size_t rows = std::min(groups * group_rows, tree_.rows.size() - first);
      const std::int32_t* panel = room.get();
      if (tree_.quantised.empty()) {
        packer_.pack_rows(tree_.points.span().subspan(first * width, rows * width), room.get());
      } else {
        panel = &tree_.quantised[first / group_rows * group_words];
      }
      for (std::size_t query = 0; query < nearest_.size(); query += tile) {
        const std::int32_t* words = panel;
        for (std::size_t row = 0; row < rows; row += group_rows, words += group_words) {
          compare(query, words, first + row);
        }
      }
    }
    for (std::size_t query = 0; query < nearest_.size(); ++query) measure_shortlist(query);
  }

 private:
  static constexpr std::size_t tile = 4;
  static constexpr std::size_t most_group_rows = 2 * hn::MaxLanes(Wide());
  /// A panel of 128 KiB fits a second-level cache.
  static constexpr std::size_t panel_words = 1 << 15;

  const double* point_of(std::size_t query) const { return &queries_[query * tree_.space.width()]; }

  void update_threshold(std::size_t query) {
    const double reach = upper_bounds_[query].reach() * rounding_margin;
    thresholds_[query] = packer_.quantiser.threshold(quantised_[query], reach);
  }

  /// A tile of queries against a group of rows.
  struct Tile {
    const std::int32_t* queries;
    const std::int32_t* thresholds;
    /// The part of the similarities that comes from the rows alone, and then their words.
    const std::int32_t* group;
    alignas(64) std::int32_t sums[tile][most_group_rows];
    alignas(64) std::int32_t similarities[tile][most_group_rows];
  };

  /// Adds up `combine(query's word, row's word)` over some words. It is not inlined, and ends in
  /// plain stores, since otherwise GCC runs out of registers for the eight sums.
  static HWY_NOINLINE void add_up(Tile& current, std::size_t first_word, std::size_t end_word,
                                  auto combine) {
    const Wide d;
    const std::size_t n = hn::Lanes(d);
    const std::int32_t* const rows = current.group + 2 * n;
    V a0 = hn::Zero(d), a1 = a0, a2 = a0, a3 = a0, b0 = a0, b1 = a0, b2 = a0, b3 = a0;
    for (std::size_t word = first_word; word < end_word; ++word) {
      const V left = hn::Load(d, rows + 2 * n * word);
      const V right = hn::Load(d, rows + 2 * n * word + n);
      const auto add = [&](std::size_t i, V& a, V& b) HWY_ATTR {
        const V query = hn::Set(d, current.queries[tile * word + i]);
        a = hn::Add(a, combine(query, left));
        b = hn::Add(b, combine(query, right));
      };
      add(0, a0, b0);
      add(1, a1, b1);
      add(2, a2, b2);
      add(3, a3, b3);
    }
    const auto store = [&](std::size_t i, V a, V b) HWY_ATTR {
      hn::Store(a, d, current.sums[i]);
      hn::Store(b, d, current.sums[i] + n);
    };
    store(0, a0, b0);
    store(1, a1, b1);
    store(2, a2, b2);
    store(3, a3, b3);
  }

  /// Adds `finish(sums)` to the similarities, and returns a bit for each query that has any above
  /// its threshold.
  static HWY_INLINE unsigned take_sums(Tile& current, bool is_first, auto finish) {
    const Wide d;
    const std::size_t n = hn::Lanes(d);
    unsigned passing = 0;
    for (std::size_t i = 0; i < tile; ++i) {
      const std::int32_t* const before = is_first ? current.group : current.similarities[i];
      const V a = hn::Add(finish(hn::Load(d, current.sums[i])), hn::Load(d, before));
      const V b = hn::Add(finish(hn::Load(d, current.sums[i] + n)), hn::Load(d, before + n));
      hn::Store(a, d, current.similarities[i]);
      hn::Store(b, d, current.similarities[i] + n);
      passing |= !hn::AllFalse(d, hn::Gt(hn::Max(a, b), hn::Set(d, current.thresholds[i]))) << i;
    }
    return passing;
  }

  HWY_INLINE void compare(std::size_t first_query, const std::int32_t* group,
                          std::size_t first_place) {
    Tile current;
    current.queries = query_words_.data() + first_query * packer_.words;
    current.thresholds = &thresholds_[first_query];
    current.group = group;
    unsigned passing = 0;
    if constexpr (norm == Norm::euclidean) {
      add_up(current, 0, packer_.numeric_words,
             [](V a, V b) HWY_ATTR { return products(narrow(a), narrow(b)); });
      passing = take_sums(current, true, [](V sums) HWY_ATTR { return sums; });
    } else {
      const std::size_t terms = packer_.quantiser.terms_per_lane();
      std::size_t word = 0;
      do {
        add_up(current, word, std::min(word + terms, packer_.numeric_words),
               [](V a, V b) HWY_ATTR { return minima(a, b); });
        passing = take_sums(current, word == 0, [](V pairs) HWY_ATTR {
          return products(narrow(pairs), hn::Set(Narrow(), 1));
        });
      } while ((word += terms) < packer_.numeric_words);
    }
    // Categorical differences only lower a similarity. Each code that is equal adds -1 to the sum.
    if (passing != 0 && packer_.words > packer_.numeric_words) {
      add_up(current, packer_.numeric_words, packer_.words,
             [](V a, V b) HWY_ATTR { return hn::VecFromMask(Wide(), hn::Eq(a, b)); });
      const V axes = hn::Set(Wide(), packer_.words - packer_.numeric_words);
      const V penalty = hn::Set(Wide(), -packer_.quantiser.mismatch() / 2);
      passing = take_sums(current, false,
                          [&](V equal) HWY_ATTR { return hn::Mul(hn::Add(axes, equal), penalty); });
    }
    for (; passing != 0; passing &= passing - 1) {
      const int i = std::countr_zero(passing);
      shortlist(first_query + i, current.similarities[i], first_place);
    }
  }

  HWY_NOINLINE void shortlist(std::size_t query, const std::int32_t* similarities,
                              std::size_t first_place) {
    const Wide d;
    const V threshold = hn::Set(d, thresholds_[query]);
    const auto passing = [&](std::size_t lane) HWY_ATTR {
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(d, hn::Gt(hn::Load(d, similarities + lane), threshold), bits.data());
      return std::bit_cast<std::uint64_t>(bits) << lane;
    };
    for (auto rows = passing(0) | passing(hn::Lanes(d)); rows != 0; rows &= rows - 1) {
      const int row = std::countr_zero(rows);
      const Row place = first_place + row;
      if (place >= tree_.rows.size()) break;  // The rest only pad the last group.
      shortlists_[query].push_back({similarities[row], place});
      const double bound =
          packer_.quantiser.upper_bound(quantised_[query], similarities[row]) * rounding_margin;
      if (bound >= upper_bounds_[query].reach()) continue;
      upper_bounds_[query].offer({bound, tree_.weights[place]});
      update_threshold(query);
    }
    // Where the steps are too coarse to tell rows apart, only measuring keeps the list short.
    const Weight usual_length = 2 * nearest_[query].k() + 32;
    if (std::ssize(shortlists_[query]) < 2 * usual_length) return;
    std::erase_if(shortlists_[query],
                  [&](auto row) { return row.similarity <= thresholds_[query]; });
    if (std::ssize(shortlists_[query]) > usual_length) measure_shortlist(query);
  }

  void measure_shortlist(std::size_t query) {
    for (const Shortlisted& row : shortlists_[query]) {
      if (row.similarity <= thresholds_[query]) continue;
      const double* const point = &tree_.points[row.place * tree_.space.width()];
      nearest_[query].offer({distance_between(tree_.space, point_of(query), point),
                             tree_.weights[row.place], tree_.rows[row.place], row.place});
    }
    shortlists_[query].clear();
    upper_bounds_[query] = nearest_[query];
    update_threshold(query);
  }

  struct Shortlisted {
    std::int32_t similarity;
    Row place;
  };

  const Tree& tree_;
  std::span<const double> queries_;
  std::span<Nearest> nearest_;
  Packer packer_;
  /// What each query would hold if the rows on its shortlist were as far as they can be.
  std::vector<Nearest> upper_bounds_;
  std::vector<std::vector<Shortlisted>> shortlists_;
  /// The order is [tile, word, query in the tile].
  std::vector<std::int32_t> query_words_;
  std::vector<ScalarQuantiser::Query> quantised_;
  std::vector<std::int32_t> thresholds_;
};

}  // namespace

Array<std::int32_t> quantise_with_vectors(const Communicator& comm, const Tree& tree) {
  Packer packer(tree.space);
  const std::size_t groups = (tree.rows.size() + packer.group_rows - 1) / packer.group_rows;
  const std::size_t group_numbers = packer.group_rows * tree.space.width();
  return fill_on_host<std::int32_t>(comm, groups * packer.group_words, [&](auto words) {
    const Run own = part_on_host(comm, groups);
    const auto start = [&](std::size_t group) {
      return tree.points.data() + std::min(group * group_numbers, tree.points.size());
    };
    packer.pack_rows({start(own.first), start(own.end())},
                     words.data() + own.first * packer.group_words);
  });
}

void brute_force_with_vectors(const Tree& tree, std::span<const double> queries,
                              std::span<Nearest> nearest) {
  if (tree.space.norm() == Norm::euclidean) {
    BruteForce<Norm::euclidean>(tree, queries, nearest).run();
  } else {
    BruteForce<Norm::manhattan>(tree, queries, nearest).run();
  }
}

}  // namespace leanset::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset {

HWY_EXPORT(quantise_with_vectors);
HWY_EXPORT(brute_force_with_vectors);

Array<std::int32_t> quantise_rows(const Communicator& comm, const Tree& tree) {
  return HWY_DYNAMIC_DISPATCH(quantise_with_vectors)(comm, tree);
}

void search_by_brute_force(const Tree& tree, std::span<const double> queries,
                           std::span<Nearest> nearest) {
  LEANSET_ASSERT(queries.size() == nearest.size() * tree.space.width());
  HWY_DYNAMIC_DISPATCH(brute_force_with_vectors)(tree, queries, nearest);
}

}  // namespace leanset
#endif
