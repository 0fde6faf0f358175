#include "base/amount.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "leanset/error.hpp"

namespace leanset {
namespace {

constexpr double most_rows = 1e15;
constexpr double most_steps = 1e5;

[[noreturn]] void refuse(std::string_view option, std::string_view text, std::string_view rule) {
  throw UsageError(fmt::format("{} {}: {}", option, text, rule));
}

/// NaN unless all of the text is a number.
double number_of(std::string_view text) {
  double number = NAN;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ptr == text.data() + text.size() ? number : NAN;
}

double unrounded_rows(std::string_view text, std::int64_t total, std::string_view option) {
  const bool relative = text.ends_with('%') || text.ends_with('x');
  const double number = number_of(text.substr(0, text.size() - (relative ? 1 : 0)));
  if (!(number > 0) || (!relative && number != std::floor(number))) {
    refuse(option, text, "expected a positive whole number of rows (5000) or a percentage (2.5%)");
  }
  const double rows = relative ? number * total / (text.ends_with('%') ? 100 : 1) : number;
  if (rows > most_rows) refuse(option, text, "the limit is 10^15 rows");
  return rows;
}

/// Decimal fractions are not exact in binary, so a half may fall a few bits short of one.
std::int64_t nearest_row(double rows) {
  return std::llround(rows + std::min(rows * 1e-14, 1e-3));
}

}  // namespace

std::int64_t parse_amount(std::string_view text, std::int64_t total, std::string_view option) {
  return nearest_row(unrounded_rows(text, total, option));
}

std::vector<std::int64_t> parse_amounts(const std::vector<std::string>& items, std::int64_t total,
                                        std::string_view option) {
  std::vector<std::int64_t> amounts;
  for (const std::string_view item : items) {
    const auto colons = std::ranges::count(item, ':');
    if (colons == 0) {
      amounts.push_back(parse_amount(item, total, option));
      continue;
    }
    if (colons != 2) refuse(option, item, "a range is FIRST:LAST:STEP");
    const std::size_t left = item.find(':');
    const std::size_t right = item.rfind(':');
    const double first = unrounded_rows(item.substr(0, left), total, option);
    const double last = unrounded_rows(item.substr(left + 1, right - left - 1), total, option);
    const double step = unrounded_rows(item.substr(right + 1), total, option);
    const double steps = (last - first) / step + 1e-9;
    if (last < first) refuse(option, item, "a range must not end before it starts");
    if (!(steps <= most_steps)) refuse(option, item, "a range may have 100,000 steps at most");
    for (int taken = 0; taken <= steps; ++taken)
      amounts.push_back(nearest_row(first + taken * step));
  }
  std::ranges::sort(amounts);
  amounts.erase(std::unique(amounts.begin(), amounts.end()), amounts.end());
  return amounts;
}

double parse_share(std::string_view text, std::string_view option) {
  const double share =
      text.ends_with('%') ? number_of(text.substr(0, text.size() - 1)) / 100 : number_of(text);
  if (share > 0 && share < 1) return share;
  refuse(option, text, "expected a share above 0% and below 100%, such as 30% or 0.3");
}

}  // namespace leanset
