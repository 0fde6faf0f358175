// A token's digits, without the point and padded with zeros to 15, are a whole number below 2^53.
// That and a power of ten are both exact as doubles, so their quotient is correctly rounded.

#include "io/decimals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/decimals.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::io::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

// Its vectors have a single lane.
bool parse_decimals(const Batch& batch, std::size_t, std::size_t, double* numbers) {
  std::fill_n(numbers, batch.rows(), NAN);
  return false;
}

#else

constexpr std::size_t width = 16;

/// For each place of the point.
struct Form {
  /// Moves the digits before the point up by one, over it.
  std::array<std::uint8_t, width> shuffle;
  /// For a positive and a negative number.
  std::array<double, 2> divisor;
};

constexpr std::array<Form, width> forms = [] {
  std::array<Form, width> all{};
  double power = 1e15;
  for (std::size_t point = 0; point < width; ++point, power /= 10) {
    all[point].shuffle[0] = 0x80;
    for (std::size_t at = 1; at < width; ++at) all[point].shuffle[at] = at <= point ? at - 1 : at;
    all[point].divisor = {power, -power};
  }
  return all;
}();

constexpr std::array<std::uint8_t, 2 * width> ones_then_zeros = [] {
  std::array<std::uint8_t, 2 * width> bytes{};
  std::fill_n(bytes.begin(), width, 0xff);
  return bytes;
}();

/// Joins neighbours into numbers of 2, 4, 8 and 16 digits.
HWY_INLINE std::int64_t join_digits(hn::Vec<hn::Full128<std::uint8_t> > digits) {
  const hn::Full128<std::uint16_t> d16;
  const hn::Full128<std::uint32_t> d32;
  const hn::Full128<std::uint64_t> d64;
  const auto twos = hn::ShiftRight<8>(hn::Mul(hn::BitCast(d16, digits), hn::Set(d16, 10 << 8 | 1)));
  const auto fours =
      hn::ShiftRight<16>(hn::Mul(hn::BitCast(d32, twos), hn::Set(d32, 100 << 16 | 1)));
  const auto eights = hn::Add(hn::MulEven(fours, hn::Set(d32, 10'000)),
                              hn::ShiftRight<32>(hn::BitCast(d64, fours)));
  return hn::GetLane(eights) * 100'000'000 + hn::GetLane(hn::Shuffle01(eights));
}

bool parse_decimals(const Batch& batch, std::size_t column, std::size_t shortest, double* numbers) {
  const hn::Full128<std::uint8_t> d;
  const auto* const text = reinterpret_cast<const std::uint8_t*>(batch.text);
  const std::uint32_t* const starts = batch.starts + column;
  bool all_plain = true;
  for (const std::uint32_t first : batch.firsts) {
    const std::size_t negative = text[starts[first]] == '-' ? 1 : 0;
    const std::size_t begin = starts[first] + negative;
    const std::size_t length = starts[first + 1] - 1 - begin;
    if (length + negative >= shortest && length <= width) [[likely]] {
      const auto bytes = hn::And(hn::Sub(hn::LoadU(d, text + begin), hn::Set(d, '0')),
                                 hn::LoadU(d, &ones_then_zeros[width - length]));
      std::uint64_t points = 0;
      hn::StoreMaskBits(d, hn::Eq(bytes, hn::Set(d, static_cast<std::uint8_t>('.' - '0'))),
                        reinterpret_cast<std::uint8_t*>(&points));
      const std::size_t point = hwy::Num0BitsBelowLS1Bit_Nonzero64(points | 1 << length);
      const Form& form = forms[point % width];
      const auto digits = hn::TableLookupBytesOr0(bytes, hn::LoadU(d, form.shuffle.data()));
      if (point < width && hn::AllTrue(d, hn::Eq(digits, hn::Min(digits, hn::Set(d, 9))))) {
        *numbers++ = static_cast<double>(join_digits(digits)) / form.divisor[negative];
        continue;
      }
    }
    *numbers++ = NAN;
    all_plain = false;
  }
  return all_plain;
}

#endif

}  // namespace leanset::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::io {

HWY_EXPORT(parse_decimals);

bool parse_decimals(const Batch& batch, std::size_t column, std::size_t shortest, double* numbers) {
  return HWY_DYNAMIC_DISPATCH(parse_decimals)(batch, column, shortest, numbers);
}

}  // namespace leanset::io
#endif
