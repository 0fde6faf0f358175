#include "report/text.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cmath>
#include <cwchar>

namespace leanset {
namespace {

constexpr const char* undefined = "-";

std::size_t width_of(char32_t point) {
  if (point < 0x80) return 1;
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(unicode);
  const int width = wcwidth(static_cast<wchar_t>(point));
  uselocale(before);
  return width < 0 ? 1 : width;
}

/// The longest start of the range that fits the width.
auto fitting_end(auto first, const auto& last, std::size_t width) {
  for (; first != last && width_of(*first) <= width; ++first) width -= width_of(*first);
  return first;
}

}  // namespace

std::string format_rounded(double count) {
  return std::abs(count) < 9e18 ? format_count(std::llround(count)) : format_general(count);
}

std::string format_fixed(double value, int decimals) {
  if (std::isnan(value)) return undefined;
  return std::abs(value) < 1e9 ? fmt::format("{:.{}f}", value, decimals) : format_general(value);
}

std::string format_general(double value) {
  return std::isnan(value) ? undefined : fmt::format("{:.3g}", value);
}

std::string format_percent(double share, int decimals) {
  return std::isnan(share) ? undefined : format_fixed(100 * share, decimals) + "%";
}

std::string format_seconds(double seconds) {
  if (!std::isfinite(seconds)) return undefined;
  if (std::abs(seconds) > 1e9) return format_general(seconds) + " s";
  if (seconds < 0.00995) return fmt::format("{:.1f} ms", 1000 * seconds);
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", 1000 * seconds);
  if (seconds < 59.95) return fmt::format("{:#.3g} s", seconds);
  const std::int64_t whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string format_bytes(std::int64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  constexpr std::array units = {"kB", "MB", "GB", "TB"};
  double amount = static_cast<double>(bytes) / 1000;
  std::size_t unit = 0;
  for (; amount >= 999.95 && unit + 1 < units.size(); ++unit) amount /= 1000;
  return fmt::format("{:.1f} {}", amount, units[unit]);
}

std::string format_list(const std::vector<std::string>& items, std::size_t most) {
  std::vector<std::string> shown(items.begin(), items.begin() + std::min(most, items.size()));
  if (items.size() > most) shown.push_back(format_count(items.size() - most) + " more");
  std::string list;
  for (std::size_t at = 0; at < shown.size(); ++at) {
    if (at > 0) list += at + 1 == shown.size() ? " and " : ", ";
    list += shown[at];
  }
  return list;
}

std::size_t text_width(std::string_view text) {
  std::size_t width = 0;
  for (const char32_t point : utf8::utf8to32(printable(text))) width += width_of(point);
  return width;
}

std::string shorten(std::string_view text, std::size_t width) {
  if (text_width(text) <= width) return printable(text);
  const std::u32string points = utf8::utf8to32(printable(text));
  const std::size_t room = std::max<std::size_t>(width, 1) - 1;
  const std::u32string head(points.begin(), fitting_end(points.begin(), points.end(), room / 2));
  const std::u32string tail(fitting_end(points.rbegin(), points.rend(), room - room / 2).base(),
                            points.end());
  return utf8::utf32to8(head + U'…' + tail);
}

}  // namespace leanset
