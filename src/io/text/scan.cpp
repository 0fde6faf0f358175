#include "io/text/scan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/text/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leanset::io::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t stride = 64;
using Bytes = hn::CappedTag<std::uint8_t, stride>;

// One bit for each of 64 bytes: whether it is any of `wanted`.
template <class... Chars>
HWY_INLINE std::uint64_t find_bytes(const char* text, Chars... wanted) {
  const Bytes d;
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < stride; at += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(text) + at);
    auto found = hn::FirstN(d, 0);
    ((found = hn::Or(found, hn::Eq(bytes, hn::Set(d, static_cast<std::uint8_t>(wanted))))), ...);
    std::uint64_t part = 0;
    hn::StoreMaskBits(d, found, reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << at;
  }
  return bits;
}

HWY_INLINE std::uint64_t first_bits(std::size_t count) {
  return count >= stride ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

// `left` bytes of the text remain.
HWY_INLINE std::uint64_t find_lone_returns(const char* text, std::size_t left) {
  const std::uint64_t returns = find_bytes(text, '\r');
  return returns == 0 ? 0 : returns & ~(find_bytes(text + 1, '\n') & first_bits(left - 1));
}

// Bit i tells whether an odd number of the bits up to i are set.
HWY_INLINE std::uint64_t running_parity(std::uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

std::int64_t count_lines(std::string_view text) {
  std::size_t lines = 0;
  for (std::size_t at = 0; at < text.size(); at += stride) {
    const char* const here = text.data() + at;
    const std::size_t left = text.size() - at;
    lines +=
        hwy::PopCount((find_bytes(here, '\n') | find_lone_returns(here, left)) & first_bits(left));
  }
  return static_cast<std::int64_t>(lines);
}

CellIndex index_cells(std::string_view text, Punctuation punctuation, std::uint32_t* after) {
  const auto [separator, quote, marks] = punctuation;
  CellIndex index;
  std::uint64_t odd = 0;
  std::uint64_t in_quotes = 0;
  std::uint64_t starts_cell = 1;
  for (std::size_t at = 0; at < text.size(); at += stride) {
    const char* const here = text.data() + at;
    const std::size_t left = text.size() - at;
    const std::uint64_t inside = first_bits(left);
    odd |= inside & (find_bytes(here, '\0', marks[0], marks[1], marks[2], marks[3]) |
                     find_lone_returns(here, left));
    const std::uint64_t line_ends = find_bytes(here, '\n') & inside;
    std::uint64_t ends = line_ends | (find_bytes(here, separator) & inside);
    if (const std::uint64_t quotes = find_bytes(here, quote) & inside; (quotes | in_quotes) != 0) {
      const std::uint64_t quoted = running_parity(quotes ^ in_quotes);
      odd |= (quoted & ends) | (quotes & quoted & ~(ends << 1 | starts_cell)) |
             (quotes & ~quoted & ~find_bytes(here + 1, separator, '\n', '\r'));
      in_quotes = quoted >> 63;
    }
    starts_cell = ends >> 63;
    std::uint32_t* out = after + index.cells;
    index.lines += hwy::PopCount(line_ends);
    index.cells += hwy::PopCount(ends);
    // Eight at a time, with a few too many, so that the branch is easy to predict.
    for (; ends != 0; out += 8) {
      for (int step = 0; step < 8; ++step) {
        out[step] = at + 1 + hwy::Num0BitsBelowLS1Bit_Nonzero64(ends | std::uint64_t{1} << 63);
        ends &= ends - 1;
      }
    }
  }
  index.plain = odd == 0;
  return index;
}

}  // namespace leanset::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leanset::io {

HWY_EXPORT(count_lines);
HWY_EXPORT(index_cells);

std::int64_t count_lines(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(count_lines)(text);
}

CellIndex index_cells(std::string_view text, Punctuation punctuation, std::uint32_t* after) {
  return HWY_DYNAMIC_DISPATCH(index_cells)(text, punctuation, after);
}

}  // namespace leanset::io
#endif
