// Parses many short decimals at once, with no branch on a token's length or on where its point is.
// fast_float takes one token at a time, and on columns of rates mispredicts those branches.
//
// A token's digits, without the point and padded with zeros to 15, are a whole number below 2^53.
// That and a power of ten are both exact as doubles, so their quotient is correctly rounded
// (Clinger, "How to read floating point numbers accurately", 1990).

#include "io/text/decimals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/text/decimals.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::io::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

// Its vectors have a single lane.
bool parse_decimals(const TextCells&, const std::uint32_t*, std::span<const std::uint32_t> rows,
                    std::size_t, double* numbers) {
  std::fill_n(numbers, rows.size(), NAN);
  return false;
}

#else

constexpr std::size_t width = 16;
/// Each step is taken for this many tokens before the next, so that few instructions wait.
constexpr std::size_t group = 64;

/// For each place of the point. The last is for a token that is too long.
struct Form {
  /// Moves the digits before the point up by one, over it.
  std::array<std::uint8_t, width> shuffle;
  /// For a positive and a negative number.
  std::array<double, 2> divisor;
};

constexpr std::array<Form, width + 1> forms = [] {
  std::array<Form, width + 1> all{};
  double power = 1e15;
  for (std::size_t point = 0; point < width; ++point, power /= 10) {
    all[point].shuffle[0] = 0x80;
    for (std::size_t at = 1; at < width; ++at) all[point].shuffle[at] = at <= point ? at - 1 : at;
    all[point].divisor = {power, -power};
  }
  all[width].divisor = {NAN, NAN};
  return all;
}();

constexpr std::array<std::uint8_t, 2 * width> ones_then_zeros = [] {
  std::array<std::uint8_t, 2 * width> bytes{};
  std::fill_n(bytes.begin(), width, 0xff);
  return bytes;
}();

struct Group {
  HWY_ALIGN_MAX std::array<std::uint8_t, group * width> digits;
  /// The numbers that each token's first and last eight digits make.
  HWY_ALIGN_MAX std::array<double, 2 * group> halves;
  std::array<double, group> divisors;
};

HWY_INLINE void take_digits(const char* token, std::size_t size, std::size_t shortest, Group& out,
                            std::size_t place) {
  const hn::Full128<std::uint8_t> d;
  const std::size_t negative = *token == '-' ? 1 : 0;
  const std::size_t length = size - negative;
  if (size < shortest || length > width) [[unlikely]] {
    hn::Store(hn::Zero(d), d, &out.digits[place * width]);
    out.divisors[place] = NAN;
    return;
  }
  const auto text = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(token + negative));
  const auto bytes =
      hn::And(hn::Sub(text, hn::Set(d, '0')), hn::LoadU(d, &ones_then_zeros[width - length]));
  std::uint64_t points = 0;
  hn::StoreMaskBits(d, hn::Eq(text, hn::Set(d, '.')), reinterpret_cast<std::uint8_t*>(&points));
  const Form& form = forms[hwy::Num0BitsBelowLS1Bit_Nonzero64(points | std::uint64_t{1} << length)];
  hn::Store(hn::TableLookupBytesOr0(bytes, hn::LoadU(d, form.shuffle.data())), d,
            &out.digits[place * width]);
  out.divisors[place] = form.divisor[negative];
}

/// Joins neighbours into numbers of 2, 4 and 8 digits, or NaN where a byte is no digit.
HWY_INLINE void join_digits(Group& tokens, std::size_t count) {
  const hn::CappedTag<std::uint8_t, 4 * width> d8;
  const hn::Repartition<std::uint16_t, decltype(d8)> d16;
  const hn::Repartition<std::uint32_t, decltype(d8)> d32;
  const hn::Repartition<std::uint64_t, decltype(d8)> d64;
  const hn::Repartition<double, decltype(d8)> d;
  // A whole number in the low bits of 2^52 is added to it.
  const auto two_to_52 = hn::Set(d, 0x1p52);
  for (std::size_t at = 0; at < count * width; at += hn::Lanes(d8)) {
    const auto ones = hn::Load(d8, &tokens.digits[at]);
    const auto twos = hn::ShiftRight<8>(hn::Mul(hn::BitCast(d16, ones), hn::Set(d16, 10 << 8 | 1)));
    const auto fours =
        hn::ShiftRight<16>(hn::Mul(hn::BitCast(d32, twos), hn::Set(d32, 100 << 16 | 1)));
    const auto eights = hn::Add(hn::MulEven(fours, hn::Set(d32, 10'000)),
                                hn::ShiftRight<32>(hn::BitCast(d64, fours)));
    const auto number = hn::Sub(hn::Or(hn::BitCast(d, eights), two_to_52), two_to_52);
    const auto excess = hn::BitCast(d64, hn::SaturatedSub(ones, hn::Set(d8, 9)));
    const auto is_digits = hn::RebindMask(d, hn::Eq(excess, hn::Zero(d64)));
    hn::Store(hn::IfThenElse(is_digits, number, hn::Set(d, NAN)), d, &tokens.halves[at / 8]);
  }
}

bool parse_decimals(const TextCells& cells, const std::uint32_t* indices,
                    std::span<const std::uint32_t> rows, std::size_t shortest, double* numbers) {
  const char* const text = cells.text;
  const std::uint32_t* const starts = cells.starts;
  Group tokens;
  for (std::size_t done = 0; done < rows.size(); done += group) {
    const std::size_t count = std::min(group, rows.size() - done);
    for (std::size_t place = 0; place < count; ++place) {
      const std::uint32_t* const start = starts + indices[rows[done + place]];
      // The row's later cells, which the next columns will ask for.
      __builtin_prefetch(start + 16);
      __builtin_prefetch(text + start[0] + 64);
      take_digits(text + start[0], start[1] - start[0] - 1, shortest, tokens, place);
    }
    join_digits(tokens, count);
    for (std::size_t place = 0; place < count; ++place) {
      numbers[done + place] =
          (tokens.halves[2 * place] * 1e8 + tokens.halves[2 * place + 1]) / tokens.divisors[place];
    }
  }
  std::int64_t nans = 0;
  for (const double number : std::span(numbers, rows.size())) nans += std::isnan(number);
  return nans == 0;
}

#endif

}  // namespace leanset::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::io {

HWY_EXPORT(parse_decimals);

bool parse_decimals(const TextCells& cells, const std::uint32_t* indices,
                    std::span<const std::uint32_t> rows, std::size_t shortest, double* numbers) {
  return HWY_DYNAMIC_DISPATCH(parse_decimals)(cells, indices, rows, shortest, numbers);
}

}  // namespace leanset::io
#endif
