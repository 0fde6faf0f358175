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

constexpr std::size_t block = 256;

/// The offset of the ladder's term, for each of a block of rows.
void climb(const ScoreSums::Ladder& ladder, std::size_t width, std::span<const Row> rows,
           std::int32_t* offsets) {
  ladder.codes->visit([&](auto codes) {
    // Flipping the top bit lets signed comparisons order unsigned codes.
    for (std::size_t i = 0; i < rows.size(); ++i) offsets[i] = codes[rows[i]] ^ 0x80000000U;
  });
  const Tag d;
  const std::size_t n = hn::Lanes(d);
  const auto offset_of = [&](auto negated_rungs) HWY_ATTR {
    return hn::Sub(hn::Set(d, ladder.first_term), hn::Mul(negated_rungs, hn::Set(d, width)));
  };
  for (std::int32_t* at = offsets; at < offsets + rows.size(); at += 2 * n) {
    const auto left = hn::LoadU(d, at);
    const auto right = hn::LoadU(d, at + n);
    auto left_rungs = hn::Zero(d);
    auto right_rungs = hn::Zero(d);
    for (const Code rung : ladder.rungs) {
      const auto below = hn::Set(d, static_cast<std::int32_t>((rung - 1) ^ 0x80000000U));
      left_rungs = hn::Add(left_rungs, hn::VecFromMask(d, hn::Gt(left, below)));
      right_rungs = hn::Add(right_rungs, hn::VecFromMask(d, hn::Gt(right, below)));
    }
    hn::StoreU(offset_of(left_rungs), d, at);
    hn::StoreU(offset_of(right_rungs), d, at + n);
  }
}

template <bool one_vector>
void judge_block(const ScoreSums& sums, const SparseRows& sparse, std::span<const Row> rows,
                 std::span<const std::int32_t> ladder_terms, ClassId* HWY_RESTRICT winners) {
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
      for (std::size_t at = i; at < ladder_terms.size(); at += block) {
        sum = hn::Add(sum, hn::LoadU(d, terms + ladder_terms[at]));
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
      winner += count * (lane + hn::FindFirstTrue(d, close));
      contenders += count;
    }
    winners[i] = contenders == 1 ? static_cast<ClassId>(winner) : no_class;
  }
}

}  // namespace

void judge(const ScoreSums& sums, const SparseRows& sparse, std::span<const Row> rows,
           ClassId* winners) {
  std::vector<std::int32_t> ladder_terms(sums.ladders.size() * block);
  for (std::size_t first = 0; first < rows.size(); first += block) {
    const auto some = rows.subspan(first, std::min(block, rows.size() - first));
    for (std::size_t ladder = 0; ladder < sums.ladders.size(); ++ladder) {
      climb(sums.ladders[ladder], sums.width, some, &ladder_terms[ladder * block]);
    }
    if (sums.width == hn::Lanes(Tag())) {
      judge_block<true>(sums, sparse, some, ladder_terms, winners + first);
    } else {
      judge_block<false>(sums, sparse, some, ladder_terms, winners + first);
    }
  }
}

}  // namespace leanset::naive_bayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::naive_bayes {

HWY_EXPORT(judge);

void find_clear_winners(const ScoreSums& sums, const SparseRows& sparse, std::span<const Row> rows,
                        ClassId* winners) {
  HWY_DYNAMIC_DISPATCH(judge)(sums, sparse, rows, winners);
}

}  // namespace leanset::naive_bayes
#endif
