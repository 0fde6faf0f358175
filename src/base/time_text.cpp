#include "base/time_text.hpp"

#include <array>
#include <chrono>
#include <string>

#include "base/names.hpp"
#include "base/number_text.hpp"
#include "base/text.hpp"

namespace leanset {
namespace {

constexpr double minute = 60;
constexpr double hour = 60 * minute;

struct Cursor {
  std::string_view rest;

  std::string_view take_any(std::string_view characters) {
    const std::string_view taken = rest.substr(0, rest.find_first_not_of(characters));
    rest.remove_prefix(taken.size());
    return taken;
  }
  bool take(std::string_view word) {
    const bool found = rest.starts_with(word);
    if (found) rest.remove_prefix(word.size());
    return found;
  }
  std::string_view digits() { return take_any("0123456789"); }
};

/// -1 if there are no digits, or too many.
int value_of(std::string_view digits) {
  if (digits.empty() || digits.size() > 4) return -1;
  int value = 0;
  for (const char digit : digits) value = 10 * value + (digit - '0');
  return value;
}

struct DatePart {
  int value = -1;
  bool is_year = false;
  bool is_month = false;
};

DatePart take_date_part(Cursor& cursor) {
  constexpr std::array months = {"jan", "feb", "mar", "apr", "may", "jun",
                                 "jul", "aug", "sep", "oct", "nov", "dec"};
  for (int month = 0; month < 12; ++month) {
    if (!cursor.take(months[month])) continue;
    cursor.take_any("abcdefghijklmnopqrstuvwxyz");
    return {.value = month + 1, .is_month = true};
  }
  const std::string_view digits = cursor.digits();
  return {.value = value_of(digits), .is_year = digits.size() == 4};
}

std::optional<double> midnight(int year, int month, int day) {
  if (year < 0 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return 24 * hour * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

Moment take_date(Cursor& cursor) {
  const DatePart first = take_date_part(cursor);
  const std::string_view mark = cursor.take_any("-/., ");
  const DatePart second = take_date_part(cursor);
  cursor.take_any("-/., ");
  const DatePart third = take_date_part(cursor);
  const bool names_month = first.is_month || second.is_month;
  if (!names_month && mark != "-" && mark != "/" && mark != ".") return {};
  if (first.is_year) {
    const std::optional<double> date = midnight(first.value, second.value, third.value);
    return {date, date};
  }
  // 1.2.17 is more likely a version than a date.
  if (third.value < 0 || (!third.is_year && !names_month && mark != "/")) return {};
  const int year = third.is_year ? third.value : third.value + (third.value < 70 ? 2000 : 1900);
  const std::optional<double> day_first = midnight(year, second.value, first.value);
  const std::optional<double> month_first = midnight(year, first.value, second.value);
  return {first.is_month ? month_first : day_first, second.is_month ? day_first : month_first};
}

std::optional<double> take_time(Cursor& cursor) {
  int hours = value_of(cursor.digits());
  const std::string_view minutes = cursor.take(":") ? cursor.digits() : "";
  const double seconds =
      cursor.take(":") ? parse_number(cursor.take_any("0123456789.")).value_or(-1) : 0;
  if (hours < 0 || hours > 24 || minutes.size() != 2 || value_of(minutes) > 59) return std::nullopt;
  if (seconds < 0 || seconds >= 61) return std::nullopt;
  cursor.take_any(" ");
  if (cursor.take("am")) hours %= 12;
  if (cursor.take("pm")) hours = hours % 12 + 12;
  cursor.take_any(" ");
  double ahead_of_utc = 0;
  const bool is_utc = cursor.take("z") || cursor.take("utc") || cursor.take("gmt");
  if (const std::string_view sign = cursor.take_any("+-"); !is_utc && !sign.empty()) {
    const std::string_view zone = cursor.digits();
    const std::string_view zone_minutes = cursor.take(":")   ? cursor.digits()
                                          : zone.size() == 4 ? zone.substr(2)
                                                             : "0";
    ahead_of_utc = (sign == "-" ? -1 : 1) *
                   (value_of(zone.substr(0, 2)) * hour + value_of(zone_minutes) * minute);
  }
  return hours * hour + value_of(minutes) * minute + seconds - ahead_of_utc;
}

}  // namespace

std::optional<Moment> parse_moment(std::string_view text) {
  const std::string lower = lower_case(trim(text));
  Cursor cursor{lower};
  const std::size_t first_mark = lower.find_first_not_of("0123456789");
  const bool has_date = first_mark == std::string::npos || lower[first_mark] != ':';
  Moment moment = has_date ? take_date(cursor) : Moment{0, 0};
  if (!moment.day_first && !moment.month_first) return std::nullopt;
  cursor.take_any("t, ");
  const std::optional<double> time = cursor.rest.empty() ? 0 : take_time(cursor);
  if (!time || !cursor.rest.empty()) return std::nullopt;
  if (moment.day_first) *moment.day_first += *time;
  if (moment.month_first) *moment.month_first += *time;
  return moment;
}

}  // namespace leanset
