#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "parallel/node_memory.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbours/sweep.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "neighbours/distance-inl.hpp"
#include "neighbours/packer-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace leanset::HWY_NAMESPACE {
namespace {

using namespace sweeping;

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
        packer_(tree.space),
        ceilings_(nearest.begin(), nearest.end()),
        waiting_(nearest.size()) {
    const std::size_t padded = (nearest.size() + tile - 1) / tile * tile;
    query_words_.resize(padded * packer_.words);
    thresholds_.resize(padded, std::numeric_limits<std::int32_t>::max());
    for (std::size_t query = 0; query < nearest.size(); ++query) {
      const std::size_t first = (query - query % tile) * packer_.words + query % tile;
      rounded_.push_back(packer_.pack_query(point_of(query), query_words_.data() + first, tile));
      update_threshold(query);
    }
  }

  void run() {
    const std::size_t group = packer_.group_rows;
    const std::size_t group_words = packer_.group_words;
    const std::size_t groups = std::max<std::size_t>(panel_words / group_words, 2);
    const std::size_t width = tree_.space.width();
    const auto room = hwy::AllocateAligned<std::int32_t>(groups * group_words);
    if (tree_.rounded.empty()) std::fill_n(room.get(), groups * group_words, 0);

    for (std::size_t first = 0; first < tree_.rows.size(); first += groups * group) {
      const std::size_t rows = std::min(groups * group, tree_.rows.size() - first);
      const std::int32_t* panel = room.get();
      if (tree_.rounded.empty()) {
        packer_.pack_rows(tree_.points.span().subspan(first * width, rows * width), room.get());
      } else {
        panel = &tree_.rounded[first / group * group_words];
      }
      for (std::size_t query = 0; query < nearest_.size(); query += tile) {
        const std::int32_t* words = panel;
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

  void update_threshold(std::size_t query) {
    const double reach = ceilings_[query].reach() * rounding_margin;
    thresholds_[query] = packer_.lattice.least_affinity(rounded_[query], reach);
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
    meeting.queries = query_words_.data() + first_query * packer_.words;
    meeting.thresholds = &thresholds_[first_query];
    meeting.group = group;
    unsigned passing = 0;
    if constexpr (norm == Norm::euclidean) {
      add_up(meeting, 0, packer_.numeric_words,
             [](V a, V b) HWY_ATTR { return products(narrow(a), narrow(b)); });
      passing = take_sums(meeting, true, [](V sums) HWY_ATTR { return sums; });
    } else {
      const std::size_t terms = packer_.lattice.terms_per_lane();
      std::size_t word = 0;
      do {
        add_up(meeting, word, std::min(word + terms, packer_.numeric_words),
               [](V a, V b) HWY_ATTR { return minima(a, b); });
        passing = take_sums(meeting, word == 0, [](V pairs) HWY_ATTR {
          return products(narrow(pairs), hn::Set(Narrow(), 1));
        });
      } while ((word += terms) < packer_.numeric_words);
    }
    // Nominal differences only lower an affinity. Each code that is equal adds -1 to the sum.
    if (passing != 0 && packer_.words > packer_.numeric_words) {
      add_up(meeting, packer_.numeric_words, packer_.words,
             [](V a, V b) HWY_ATTR { return hn::VecFromMask(Wide(), hn::Eq(a, b)); });
      const V axes = hn::Set(Wide(), packer_.words - packer_.numeric_words);
      const V penalty = hn::Set(Wide(), -packer_.lattice.mismatch() / 2);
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
      const double ceiling =
          packer_.lattice.farthest(rounded_[query], affinities[row]) * rounding_margin;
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
  Packer packer_;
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

Array<std::int32_t> round_rows_with_vectors(const Communicator& comm, const Tree& tree) {
  Packer packer(tree.space);
  const std::size_t groups = (tree.rows.size() + packer.group_rows - 1) / packer.group_rows;
  const std::size_t group_numbers = packer.group_rows * tree.space.width();
  const Run own = part_on_node(comm, groups);
  const std::size_t end = std::min<std::size_t>(own.end() * group_numbers, tree.points.size());
  return fill_on_node<std::int32_t>(
      comm, groups * packer.group_words, [&](std::span<std::int32_t> words) {
        if (own.count == 0) return;
        packer.pack_rows(tree.points.span().first(end).subspan(own.first * group_numbers),
                         &words[own.first * packer.group_words]);
      });
}

}  // namespace leanset::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset {

HWY_EXPORT(sweep_with_vectors);
HWY_EXPORT(round_rows_with_vectors);

Array<std::int32_t> round_rows(const Communicator& comm, const Tree& tree) {
  return HWY_DYNAMIC_DISPATCH(round_rows_with_vectors)(comm, tree);
}

void sweep(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest) {
  HWY_DYNAMIC_DISPATCH(sweep_with_vectors)(tree, queries, nearest);
}

}  // namespace leanset
#endif
