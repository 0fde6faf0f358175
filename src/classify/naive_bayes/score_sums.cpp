// The inner loop of a Naive Bayes curve. A row's sums take one vector addition for each cell that
// it lists and each eight classes. The bins of the other features are found a block of rows at a
// time, by comparing the codes with every edge, since MDL leaves few.

#include "classify/naive_bayes/score_sums.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classify/naive_bayes/score_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::naive_bayes::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::int32_t, ScoreSums::lanes>;

constexpr std::size_t block_rows = 256;

/// The offset of the feature's term, for each of a block of rows.
void find_terms(const ScoreSums::UnlistedFeature& feature, std::size_t width,
                std::span<const Row> rows, std::int32_t* offsets) {
  feature.codes->visit([&](auto codes) {
    // Flipping the top bit lets signed comparisons order unsigned codes.
    for (std::size_t i = 0; i < rows.size(); ++i) offsets[i] = codes[rows[i]] ^ 0x80000000U;
  });
  const Tag d;
  const std::size_t n = hn::Lanes(d);
  // A true comparison is -1, so their sum is minus the number of edges reached.
  const auto offset_of = [&](auto minus_edges) HWY_ATTR {
    return hn::Sub(hn::Set(d, feature.first_term), hn::Mul(minus_edges, hn::Set(d, width)));
  };
  for (std::int32_t* at = offsets; at < offsets + rows.size(); at += 2 * n) {
    const auto left = hn::LoadU(d, at);
    const auto right = hn::LoadU(d, at + n);
    auto left_edges = hn::Zero(d);
    auto right_edges = hn::Zero(d);
    for (const Code edge : feature.bin_edges) {
      const auto below = hn::Set(d, static_cast<std::int32_t>((edge - 1) ^ 0x80000000U));
      left_edges = hn::Add(left_edges, hn::VecFromMask(d, hn::Gt(left, below)));
      right_edges = hn::Add(right_edges, hn::VecFromMask(d, hn::Gt(right, below)));
    }
    hn::StoreU(offset_of(left_edges), d, at);
    hn::StoreU(offset_of(right_edges), d, at + n);
  }
}

template <bool one_vector>
void find_block_winners(const ScoreSums& sums, const SparseRows& sparse, std::span<const Row> rows,
                        std::span<const std::int32_t> unlisted_terms,
                        ClassId* HWY_RESTRICT winners) {
  const Tag d;
  const std::size_t n = hn::Lanes(d);
  const std::size_t width = one_vector ? n : sums.width;
  const auto margin = hn::Set(d, sums.margin);
  std::vector<std::int32_t> scores(width);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto slots = sparse.of(rows[i]);
    auto best = hn::Set(d, hwy::LimitsMin<std::int32_t>());
    for (std::size_t lane = 0; lane < width; lane += n) {
      const std::int32_t* const terms = sums.terms.data() + lane;
      const std::int32_t* const slot_terms = sums.slot_terms.get() + lane;
      auto sum = hn::LoadU(d, terms);
      for (std::size_t first = 0; first < slots.size(); first += SparseRows::stride) {
        for (std::size_t j = 0; j < SparseRows::stride; ++j) {
          sum = hn::Add(sum, hn::Load(d, slot_terms + slots[first + j] * width));
        }
      }
      for (std::size_t at = i; at < unlisted_terms.size(); at += block_rows) {
        sum = hn::Add(sum, hn::LoadU(d, terms + unlisted_terms[at]));
      }
      if constexpr (!one_vector) hn::StoreU(sum, d, &scores[lane]);
      best = one_vector ? sum : hn::Max(best, sum);
    }
    const auto close_enough = hn::Sub(hn::MaxOfLanes(d, best), margin);
    std::size_t contenders = 0;
    std::size_t winner = 0;
    for (std::size_t lane = 0; lane < width; lane += n) {
      const auto close = hn::Gt(one_vector ? best : hn::LoadU(d, &scores[lane]), close_enough);
      const std::size_t count = hn::CountTrue(d, close);
      // This is the winner's place if it is the only contender, and is not used otherwise.
      winner += count * (lane + hn::FindFirstTrue(d, close));
      contenders += count;
    }
    winners[i] = contenders == 1 ? static_cast<ClassId>(winner) : no_class;
  }
}

}  // namespace

void find_winners(const ScoreSums& sums, const SparseRows& sparse, std::span<const Row> rows,
                  ClassId* winners) {
  std::vector<std::int32_t> unlisted_terms(sums.unlisted.size() * block_rows);
  for (std::size_t first = 0; first < rows.size(); first += block_rows) {
    const auto some = rows.subspan(first, std::min(block_rows, rows.size() - first));
    for (std::size_t j = 0; j < sums.unlisted.size(); ++j) {
      find_terms(sums.unlisted[j], sums.width, some, &unlisted_terms[j * block_rows]);
    }
    if (sums.width == hn::Lanes(Tag())) {
      find_block_winners<true>(sums, sparse, some, unlisted_terms, winners + first);
    } else {
      find_block_winners<false>(sums, sparse, some, unlisted_terms, winners + first);
    }
  }
}

}  // namespace leanset::naive_bayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::naive_bayes {

HWY_EXPORT(find_winners);

void find_clear_winners(const ScoreSums& sums, const SparseRows& sparse, std::span<const Row> rows,
                        ClassId* winners) {
  HWY_DYNAMIC_DISPATCH(find_winners)(sums, sparse, rows, winners);
}

}  // namespace leanset::naive_bayes
#endif
